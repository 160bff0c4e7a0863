// Package brief writes what a run is told. A run gets all of it at once, because its cost follows
// the number of its turns. Every part has a bound, and whatever another agent, a log or a message
// said stands in a fence that it cannot close.
package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

// The bounds, in items and in bytes.
const (
	MaxNeeds     = 60
	MaxDiff      = 40_000
	MaxQuestions = 5

	maxRuns    = 6
	maxNotes   = 20
	maxQuote   = 6_000
	maxResults = 40_000
	maxMail    = 32_000
)

// A Brief is the facts that one run is given.
type Brief struct {
	Crew *home.Crew
	Run  task.Run
	Task task.Task
	// Epic is the task that this one is a part of, and Needs its own dependencies and parts.
	Epic  task.Task
	Needs []task.Task
	Runs  []task.Run
	Notes []task.Event
	Mail  []mail.Message
	// Open and Decided are the latest questions to the owner, and Memory is the index of facts.
	Open, Decided []task.Question
	Memory        string
	// Gate is the project's gate, or home.Auto while it has none.
	Gate string
	// Resumed means that the conversation goes on from an earlier run.
	Resumed bool
	// Conflicts are the files that merging the main branch has left markers in.
	Conflicts   []string
	SetupFailed string
	// Stat and Diff show the change to a reviewer; Diff is "" where it is too long.
	Stat, Diff string
}

func (b Brief) String() string {
	var t text
	reviewing := b.Run.Step == task.StepReview
	if reviewing {
		t.say("# Review task %d: %s", b.Task.ID, b.Task.Title)
	} else {
		t.say("# Task %d: %s", b.Task.ID, b.Task.Title)
	}
	if b.Resumed {
		t.say("\nYour last run on this task was cut short. Your files are as you left them: go on from there.")
	}
	if b.Task.Body != "" {
		t.say("\n%s", b.Task.Body)
	}
	if b.Task.Accept != "" {
		t.heading("Acceptance")
		t.say("%s", b.Task.Accept)
	}
	if b.Epic.ID != 0 {
		t.heading(fmt.Sprintf("It is one part of task %d: %s", b.Epic.ID, b.Epic.Title))
		t.quote(b.Epic.Body, 2_000)
	}
	b.needs(&t)
	b.history(&t)
	b.decisions(&t)
	if b.Memory != "" {
		t.heading("Shared memory")
		t.quote(b.Memory, maxMail)
	}
	b.mail(&t)
	if reviewing {
		b.change(&t)
	}
	b.place(&t)
	b.team(&t)
	b.ending(&t)
	return t.String()
}

func (b Brief) needs(t *text) {
	for _, section := range []struct {
		title string
		parts bool
	}{{"Results of the tasks before it", false}, {"Its parts so far", true}} {
		for _, n := range b.Needs {
			if (n.Epic == b.Task.ID) != section.parts {
				continue
			}
			if section.title != "" {
				t.heading(section.title)
				section.title = ""
			}
			t.say("- Task %d (%s, %s): %s", n.ID, n.Role, n.Status, n.Title)
			t.quote(cmp.Or(n.Reason, n.Summary), min(maxResults/len(b.Needs), 3*maxQuote))
			for _, path := range n.Attached {
				t.say("  Attached: %s", path)
			}
		}
	}
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

func (b Brief) history(t *text) {
	runs := slices.DeleteFunc(slices.Clone(b.Runs), func(r task.Run) bool { return r.Ending == nil || r.Outcome == task.OutPassed })
	if len(runs) > 0 {
		t.heading("Earlier runs, oldest first")
	}
	for _, r := range last(runs, maxRuns) {
		t.say("- %s by %s: %s. %s", r.Step, cmp.Or(r.Role, "code"), r.Outcome, r.Cause)
		if r.Verdict != nil {
			t.quote(r.Verdict.Text, 2*maxQuote)
		}
		t.quote(r.Evidence, maxQuote)
	}
	if len(b.Notes) > 0 {
		t.heading("Notes")
	}
	for _, n := range last(b.Notes, maxNotes) {
		t.say("- From %s:", n.Actor)
		t.quote(n.Text, maxQuote)
	}
}

// decisions keeps agents from asking again what has been asked. The archive is only a command away.
func (b Brief) decisions(t *text) {
	var lines []string
	for _, q := range slices.Concat(b.Decided, b.Open) {
		if answer := cli.Line(q.Answer, 200); (q.Project == "" || b.Task.Project == "" || q.Project == b.Task.Project) && (q.Closed.IsZero() || answer != "") {
			lines = append(lines, fmt.Sprintf("%d. %s -> %s", q.ID, cli.Line(q.Text, 160), cmp.Or(answer, "not yet answered")))
		}
	}
	if lines != nil {
		t.heading("The latest questions to the owner (`crew-board questions --all` has the rest)")
		t.quote(strings.Join(lines, "\n"), maxQuote)
	}
}

func (b Brief) mail(t *text) {
	if len(b.Mail) > 0 {
		t.heading("Your unread mail")
	}
	for _, m := range b.Mail {
		t.quote(fmt.Sprintf("From: %s\nSubject: %s\n\n%s", m.From, m.Subject, m.Body), maxMail)
		if len(m.Body) > maxMail {
			t.say("That message is cut short; `crew-mail read %s` shows the whole.", b.Run.Role)
		}
	}
}

func (b Brief) change(t *text) {
	t.heading(fmt.Sprintf("The change, by %s", b.Task.Role))
	t.say("Commit %s is checked out. It keeps to its author's paths, and has passed the gate.", b.Task.Commit)
	t.quote(b.Stat, maxQuote)
	if b.Diff == "" {
		t.say("Read it with `git diff origin/%s...HEAD`.", b.Crew.Projects[b.Task.Project].Branch)
	}
	t.quote(b.Diff, MaxDiff)
}

// LoopWork is the body of a loop's task: the owner's prompt, then the precheck's input as data.
// The caller has bounded both. stale, if not empty, says why the loop's checkout is out of date.
func LoopWork(prompt, input, stale string) string {
	var t text
	t.say("%s", prompt)
	t.heading("Input, gathered by the loop's precheck")
	t.quote(input, len(input))
	if stale != "" {
		t.say("\nThe input may be out of date:")
		t.quote(stale, maxQuote)
	}
	return t.String()
}
