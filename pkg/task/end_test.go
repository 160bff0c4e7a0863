package task

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000") }

var outcomesOf = map[Step][]Outcome{
	StepWork:   {OutDone, OutDone, OutDone, OutBlocked, OutNoProgress, OutTimeout, OutFailed, OutLost, OutLimited, OutAuth, OutStopped},
	StepCheck:  {OutPassed, OutPassed, OutPassed, OutRefused, OutRed, OutConflict, OutFailed, OutLost, OutStopped, OutWaiting},
	StepReview: {OutApproved, OutApproved, OutRejected, OutBlocked, OutNoProgress, OutTimeout, OutLost, OutLimited, OutStopped},
	StepLand:   {OutLanded, OutLanded, OutRefused, OutRed, OutConflict, OutFailed, OutLost, OutStopped, OutWaiting},
}

// A life is one task and its holds, kept as the board keeps them: from events alone.
type life struct {
	task  Task
	rules Rules
	now   time.Time
	runs  int64
}

func newLife(t *rapid.T) *life {
	return &life{
		task: Task{ID: 1, Spec: Spec{Role: "builder", Project: "app", Epic: rapid.Int64Range(0, 1).Draw(t, "epic") * 9}, State: State{Status: Open}},
		rules: Rules{
			Attempts: rapid.IntRange(1, 4).Draw(t, "attempts"), RetryDelay: time.Minute, Merges: rapid.Bool().Draw(t, "merges"),
			Reviewer: rapid.SampledFrom([]string{"judge", "judge", ""}).Draw(t, "reviewer"),
			Planner:  rapid.SampledFrom([]string{"sage", ""}).Draw(t, "planner"),
		},
		now: time.Unix(1e9, 0),
	}
}

func (l *life) commit(transition func(*Change)) Change {
	l.now = l.now.Add(time.Hour)
	c := Change{Now: l.now}
	transition(&c)
	for _, e := range c.Events {
		if e.State != nil {
			l.task.State = *e.State
		}
		if e.Hold != nil {
			l.rules.Holds = slices.DeleteFunc(slices.Clone(l.rules.Holds), func(h Hold) bool { return h.Scope == e.Hold.Scope && h.Key == e.Hold.Key })
			if e.Type == HoldPlaced {
				l.rules.Holds = append(l.rules.Holds, *e.Hold)
			}
		}
	}
	return c
}

func (l *life) claim(t *rapid.T) Run {
	l.runs++
	step := l.task.Step()
	r := Run{ID: l.runs, Task: 1, Role: map[Step]string{StepWork: "builder", StepReview: l.rules.Reviewer}[step], Claim: Claim{Step: step, Claimed: l.now, Reserve: 5}}
	l.commit(func(c *Change) { c.Events = append(c.Events, l.task.Claimed(r)) })
	r.Ending = &Ending{Outcome: rapid.SampledFrom(outcomesOf[step]).Draw(t, string(step)), Commit: fmt.Sprint("commit ", r.ID), Changed: true}
	r.Tree = rapid.SampledFrom([]string{"the same", fmt.Sprint("tree ", r.ID)}).Draw(t, "tree")
	r.Verdict = &Verdict{Outcome: r.Outcome, Text: "words"}
	return r
}

func TestOnlyCheckedAndApprovedWorkLands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLife(t)
		var checked, approved string // the commits that last were
		for range 60 {
			if l.task.Status == Done {
				return
			}
			if l.task.Step() == "" {
				l.commit(func(c *Change) {
					c.Revive(l.task, "retried", "", l.task.Status == Cancelled || rapid.Bool().Draw(t, "anew"))
				})
			}
			r := l.claim(t)
			if r.Step == StepLand && l.rules.Reviewer != "" && (approved != l.task.Commit || checked != l.task.Commit) {
				t.Fatalf("landing %s, but %q was checked and %q approved", l.task.Commit, checked, approved)
			}
			cancelled := rapid.IntRange(0, 12).Draw(t, "cancel") == 7
			if cancelled {
				l.commit(func(c *Change) { c.Cancel(l.task, "") })
			}
			before := l.task
			c := l.commit(func(c *Change) { c.End(l.task, r, l.rules) })
			switch r.Outcome {
			case OutPassed:
				checked = before.Commit
			case OutApproved:
				approved = before.Commit
			}
			checkEnd(t, l, before, r, c)
		}
	})
}

func checkEnd(t *rapid.T, l *life, before Task, r Run, c Change) {
	after := l.task
	alerts := slices.DeleteFunc(slices.Clone(c.Mail), func(m Letter) bool { return m.Subject != "blocked: "+after.Name() })
	for promise, kept := range map[string]bool{
		"an ended run holds nothing":             after.Run == 0,
		"an unknown cost is charged as reserved": after.Charged == before.Charged+r.Reserve,
		"saved work is never forgotten":          r.Step != StepWork || after.Commit == r.Ending.Commit,
		"a cancelled task stays so":              before.Status != Cancelled || after.Status == Cancelled,
		"what merges is done only by landing":    after.Status != Done || !l.rules.Merges || r.Outcome == OutLanded,
		"a free ending spends nothing":           !r.free() || after.Attempts == before.Attempts && after.Faults == before.Faults && after.Status != Blocked,
		"attempts stay within their bound":       after.Attempts < l.rules.Attempts || after.Status == Blocked,
		"exactly one party hears of a block":     len(alerts)+len(c.Ensure) == map[bool]int{true: 1}[after.Status == Blocked],
		"no task is left running":                after.Status != Running,
	} {
		if !kept {
			t.Fatalf("broken: %s; %s ended %s, and the task went from %+v to %+v", promise, r.Step, r.Outcome, before.State, after.State)
		}
	}
}

func TestEveryTaskComesToRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLife(t)
		rounds := l.rules.Attempts + MaxConflicts + 1
		bound := MaxContinued + rounds*(1+3*(l.rules.Attempts+2))
		for paid := 0; l.task.Step() != ""; {
			r := l.claim(t)
			if slices.Contains([]Outcome{OutLanded, OutBlocked}, r.Outcome) { // make it hard
				r.Outcome = map[bool]Outcome{true: OutConflict, false: OutTimeout}[r.Step == StepLand]
			}
			l.commit(func(c *Change) { c.End(l.task, r, l.rules) })
			if !r.free() {
				paid++
			}
			if paid > bound {
				t.Fatalf("still going after %d runs: %+v", paid, l.task.State)
			}
		}
	})
}

func TestASupersededRunChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLife(t)
		late := l.claim(t)
		l.task.Run++
		c := l.commit(func(c *Change) { c.End(l.task, late, l.rules) })
		if len(c.Events) != 1 || c.Events[0].State != nil || len(c.Mail)+len(c.Ensure) > 0 {
			t.Fatalf("it brought about %+v", c)
		}
	})
}
