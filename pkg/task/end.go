package task

import (
	"fmt"
	"time"
)

// Rules is what a transition must know besides the task and the run.
type Rules struct {
	Attempts   int
	RetryDelay time.Duration
	// Merges means that the task's role changes its project, so that its work is checked and landed.
	Merges bool
	// Reviewer, Planner, Mender and Chief are roles, or "" where there is none.
	Reviewer, Planner, Mender, Chief string
	// Reserve is the share of a subscription's window that is left to the owner.
	Reserve float64
	Holds   Holds
	// Recent holds the latest ended runs of the same role, or the project's checks and landings; newest first.
	Recent []Run
	// PartLanded means that a part of the task has landed, which may leave it nothing to change itself.
	PartLanded bool
	// Origin is the task that a rescue is about.
	Origin Task
}

// End is the one transition from a run's ending to all that follows from it. r.Ending is set;
// t is the run's task, or the zero Task.
func (c *Change) End(t Task, r Run, rules Rules) {
	r.Signature = signature(r)
	ended := r.Event("ended", "")
	ended.Ending = r.Ending
	c.Events = append(c.Events, ended)
	if r.Outcome.Well() && len(r.Mail) > 0 {
		c.Read = map[string][]string{r.Role: r.Mail}
	}
	if t.ID == 0 || t.Run != r.ID { // the Conductor only advises: its failures hold nobody up
		return
	}
	c.heal(t, r, rules)
	t.Run = 0
	t.Charged += r.Charge()
	progressed := r.Tree != "" && r.Tree != t.Tree && (t.Tree != "" || r.Changed)
	if r.Step == StepWork && r.Ending.Commit != "" {
		t.Commit, t.Tree, t.Changed = r.Ending.Commit, r.Tree, r.Changed
		if t.Conflicted = r.Conflicted; r.Outcome == OutDone {
			t.Conflicted = nil
		}
	}
	switch {
	case t.Step() != r.Step: // cancelled meanwhile
		c.Move(&t, t.Status, "released", "")
	case r.Ending.Pull != nil:
		t.Faults = 0
		c.endPull(t, r, rules)
	case r.Outcome == OutBlocked && r.Verdict.Asks:
		if r.Step == StepWork {
			t.Session = r.Resume
		}
		c.ask(t, r.Role, *r.Verdict)
	case r.Step == StepWork:
		c.endWork(t, r, rules, progressed)
	default:
		c.endFinishing(t, r, rules)
	}
}

// free reports an ending that says nothing about the task.
func (e Ending) free() bool {
	return e.Unfit != "" || e.Outcome == OutStopped || e.Outcome == OutLimited || e.Outcome == OutAuth || e.Outcome == OutWaiting
}

func (c *Change) endWork(t Task, r Run, rules Rules, progressed bool) {
	if r.Resume != "" || !r.free() {
		t.Session = ""
		if r.free() || r.Outcome == OutTimeout || r.Outcome == OutLost {
			t.Session = r.Resume
		}
	}
	switch {
	case r.Outcome == OutDone:
		c.submit(t, r, rules)
	case r.Outcome == OutBlocked:
		c.Block(t, rules, r.Verdict.Text, "", false)
	case r.free():
		c.reopen(&t, r.Cause)
	case r.Outcome == OutTimeout && progressed && t.Continued < MaxContinued:
		t.Continued++
		c.reopen(&t, r.Cause+", while making progress")
	default:
		c.sendBack(t, rules, r.Cause, r.Evidence, r.Outcome == OutTimeout)
	}
}

func (c *Change) reopen(t *Task, reason string) {
	t.Reason, t.Checked, t.Approver, t.Faults, t.Intent = Clip(reason, 300), false, "", 0, nil
	c.Move(t, Open, "reopened", t.Reason)
}

// Report makes the verdict "done" the task's result.
func (c *Change) Report(t *Task, v Verdict) {
	t.Reason, t.Result = "", Result{Summary: v.Text, Attached: v.Attached}
	c.Events = append(c.Events, Event{Type: "task.reported", Task: t.ID, Role: t.Role, Result: new(t.Result)})
}

// submit acts on "done".
func (c *Change) submit(t Task, r Run, rules Rules) {
	c.Report(&t, *r.Verdict)
	switch {
	case t.Waits > 0 && t.Rounds >= MaxRounds:
		c.Block(t, rules, fmt.Sprintf("still filing further work after %d rounds", MaxRounds), "", false)
	case t.Waits > 0:
		t.Rounds++
		c.reopen(&t, "runs again when the tasks that it filed are finished")
	case !rules.Merges || !r.Changed && (t.Kind == Mail || rules.PartLanded):
		c.Finish(t)
		if t.Kind == Rescue {
			c.afterRescue(rules.Origin, t)
		}
	case rules.Reviewer == "":
		c.Move(&t, Landing, "submitted", "")
	default:
		c.Move(&t, Review, "submitted", "")
	}
}

// Expire takes a task back from an outside worker whose lease has run out.
func (c *Change) Expire(t Task, rules Rules) {
	t.Lease, rules.RetryDelay = nil, 0
	c.sendBack(t, rules, "its lease ran out", "", false)
}

// sendBack spends an attempt.
func (c *Change) sendBack(t Task, rules Rules, cause, evidence string, tooBig bool) {
	t.Attempts++
	t.Checked, t.Approver, t.Intent = false, "", nil
	if t.Attempts >= rules.Attempts {
		c.Block(t, rules, fmt.Sprintf("%s (attempt %d of %d)", cause, t.Attempts, rules.Attempts), evidence, tooBig)
		return
	}
	c.reopen(&t, cause)
	c.backOff(t, rules, t.Attempts, cause)
}

func (c *Change) backOff(t Task, rules Rules, tries int, cause string) {
	if delay := Backoff(rules.RetryDelay, tries, time.Hour); delay > 0 {
		c.Place(nil, Hold{
			Scope: Only(t.ID), Key: KeyBackoff, Who: ByClock, Until: c.Now.Add(delay),
			Reason: fmt.Sprintf("task %d is retried after: %s", t.ID, Clip(cause, 200)),
		}, "")
	}
}
