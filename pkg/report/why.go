package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Why is all that has happened to a task, in order, and what it waits for now.
type Why struct {
	task.Task
	Story []Moment `json:"story"`
	// Now is nil for a task that is finished.
	Now *dispatch.Wait `json:"now"`
	// Behind holds the first few unfinished tasks that it needs, each with what that waits for.
	Behind []Behind `json:"behind,omitempty"`
}

// A Moment is an event in words. Seq finds it in the ledger.
type Moment struct {
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Actor string    `json:"actor"`
	Run   int64     `json:"run,omitempty"`
	Text  string    `json:"text"`
}

// Behind is a task that another one needs.
type Behind struct {
	Task  int64          `json:"task"`
	Title string         `json:"title"`
	Now   *dispatch.Wait `json:"now"`
}

// WhyOf reads a task's events.
func WhyOf(h home.Home, b *board.Board, id int64) (w Why, err error) {
	if w.Task, err = b.Task(id); err != nil {
		return w, err
	}
	events, err := b.History(board.EventFilter{Task: id})
	if err != nil {
		return w, err
	}
	runs, err := b.RunsOf(id)
	for _, e := range events {
		if text := tell(e, runs); text != "" {
			w.Story = append(w.Story, Moment{e.Seq, e.Time, e.Actor, e.Run, text})
		}
	}
	if err != nil || w.Status.Finished() {
		return w, err
	}
	w.Now = waitOf(h, b, w.Task)
	needs, err := b.Needs(id, listed)
	for _, t := range needs {
		if !t.Status.Finished() {
			w.Behind = append(w.Behind, Behind{t.ID, t.Title, waitOf(h, b, t)})
		}
	}
	return w, err
}

// tell puts an event into words, or into none if the event beside it says the same.
func tell(e task.Event, runs []task.Run) string {
	family, what, _ := strings.Cut(e.Type, ".")
	at := slices.IndexFunc(runs, func(r task.Run) bool { return r.ID == e.Run })
	switch {
	case e.Type == task.TaskAdded && e.Spec != nil:
		text := "filed for " + e.Role
		if e.Spec.Origin != 0 {
			text += fmt.Sprint(" from task ", e.Spec.Origin)
		}
		if len(e.Spec.After) > 0 {
			text += ", after " + strings.Trim(fmt.Sprint(e.Spec.After), "[]")
		}
		return text
	case e.Claim != nil:
		return fmt.Sprintf("began run %d (%s)", e.Run, strings.TrimSuffix(string(e.Claim.Step)+" by "+e.Role, " by "))
	case e.Ending != nil && at >= 0:
		return fmt.Sprintf("run %d: %s", e.Run, Outcome(runs[at]))
	case e.Question != nil:
		return "question " + what + ": " + cli.Line(cmp.Or(e.Question.Answer, e.Question.Text), 300)
	case e.Start != nil, e.Verdict != nil, e.Result != nil, e.Type == "task.checked", e.Type == "task.intent", e.Type == "task.renewed":
		return ""
	case e.Type == "task.done", e.Type == "task.approved": // their text is the title, and the commit
		return what
	case family != "task":
		what = family + " " + what
	}
	if e.Text == "" {
		return what
	}
	return what + ": " + cli.Line(e.Text, 300)
}

// Print writes it for a person.
func (w Why) Print(to io.Writer) error {
	p := page{w: to}
	p.say("Task %d: %s\n", w.ID, cli.Line(w.Title, 200))
	for _, m := range w.Story {
		p.say("%s  %-10s %s", Clock(m.Time), cli.Line(m.Actor, 30), m.Text)
	}
	p.say("\nNow: %s", w.Standing())
	for _, t := range w.Behind {
		p.say("    task %d (%s): %s", t.Task, cli.Line(t.Title, 60), cli.Line(t.Now.String(), 300))
	}
	return p.err
}

// Standing says in a line where the task is now.
func (w Why) Standing() string {
	switch {
	case w.Now != nil && w.Status == task.Blocked:
		return cli.Line(w.Now.String(), 600)
	case w.Now != nil:
		return fmt.Sprintf("%s; %s", w.Status, cli.Line(w.Now.String(), 600))
	case w.Landed != "":
		return fmt.Sprintf("done; it landed in %s as %.10s", w.Project, w.Landed)
	case w.Reason != "":
		return fmt.Sprintf("%s: %s", w.Status, cli.Line(w.Reason, 300))
	}
	return string(w.Status)
}
