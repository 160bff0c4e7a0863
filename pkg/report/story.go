package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Story is a task with its notes and its runs.
type Story struct {
	task.Task
	Notes []Note     `json:"notes,omitempty"`
	Runs  []task.Run `json:"runs,omitempty"`
}

// A Note is a remark on a task.
type Note struct {
	Time  time.Time `json:"time"`
	Actor string    `json:"actor"`
	Text  string    `json:"text"`
}

// StoryOf reads a task's story.
func StoryOf(b *board.Board, id int64) (s Story, err error) {
	if s.Task, err = b.Task(id); err != nil {
		return s, err
	}
	if s.Runs, err = b.RunsOf(id); err != nil {
		return s, err
	}
	notes, err := b.Notes(id)
	for _, n := range notes {
		s.Notes = append(s.Notes, Note{n.Time, n.Actor, n.Text})
	}
	return s, err
}

// Print writes the story for a person, with what the task waits for now.
func (s Story) Print(w io.Writer, h home.Home, b *board.Board) error {
	p := page{w: w}
	p.say("Task %d: %s", s.ID, s.Title)
	p.say("Status: %s since %s", s.Status, Clock(s.Since))
	p.say("Role: %s   Project: %s   Priority: %d   Attempts spent: %d", s.Role, cmp.Or(s.Project, home.NoProject), s.Priority, s.Attempts)
	if len(s.After) > 0 {
		p.say("After: %s", strings.Trim(fmt.Sprint(s.After), "[]"))
	}
	if s.Epic != 0 {
		p.say("Part of: %d", s.Epic)
	}
	if s.Landed != "" {
		p.say("Landed as: %s", s.Landed)
	}
	if !s.Status.Finished() {
		p.say("Now: %s", waitOf(h, b, s.Task))
	} else if s.Reason != "" {
		p.say("Reason: %s", cli.Line(s.Reason, 300))
	}
	p.block("Body", s.Body)
	p.block("Acceptance", s.Accept)
	p.block("Result", s.Summary)
	p.block("Attached", strings.Join(s.Attached, "\n"))
	for _, n := range s.Notes {
		p.block(fmt.Sprintf("Note by %s, %s", n.Actor, Clock(n.Time)), n.Text)
	}
	for i, r := range s.Runs {
		if i == 0 {
			p.say("\nRuns (`crew logs RUN` shows one)")
		}
		p.say("    %s: %s", r.Name(), Outcome(r))
	}
	return p.err
}

// waitOf gives a broken configuration as the reason, since that is then what the task waits for.
func waitOf(h home.Home, b *board.Board, t task.Task) *dispatch.Wait {
	var v *dispatch.View
	var wait *dispatch.Wait
	crew, err := h.Crew()
	if err == nil {
		v, err = dispatch.Look(crew, b, world.Now())
	}
	if err == nil {
		wait, err = v.Why(b, t)
	}
	if err != nil {
		return &dispatch.Wait{Reason: err.Error(), Who: task.ByOwner}
	}
	return wait
}

// Outcome says in a line how a run ended.
func Outcome(r task.Run) string {
	if r.Ending == nil {
		return "running"
	}
	text := fmt.Sprint(r.Outcome, " after ", span(time.Duration(r.Seconds*float64(time.Second))))
	if r.Outcome == task.OutLanded {
		text = fmt.Sprintf("landed as %.10s", r.Commit)
	}
	if r.Score != nil {
		text += fmt.Sprintf(", score %d", *r.Score)
	}
	if r.CostUSD == nil {
		text += ", cost unknown"
	} else if *r.CostUSD > 0 {
		text += fmt.Sprintf(", $%.2f", *r.CostUSD)
	}
	why := r.Cause
	if r.Verdict != nil && r.Outcome == r.Verdict.Outcome {
		why = r.Verdict.Text
	}
	if why != "" {
		text += ": " + cli.Line(why, 160)
	}
	return text
}
