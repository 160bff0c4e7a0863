package task

import (
	"fmt"
	"time"
)

// A Watch is the wait for CI on one commit.
type Watch struct {
	Commit string    `json:"commit,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	// Passing counts the checks while all have passed, as they have since Steady.
	Passing int       `json:"passing,omitempty"`
	Steady  time.Time `json:"steady,omitzero"`
}

// Delay is the time until the next look: a quarter of the wait so far, within bounds.
func (w Watch) Delay(now time.Time, most time.Duration) time.Duration {
	return min(max(now.Sub(w.Since)/4, 15*time.Second), most)
}

// A Pull is the pull request that a task lands by. The task stays in Landing while it is open,
// and each landing run takes one look at it.
type Pull struct {
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	// Watch is about the head, which was made from the task's commit Work on top of Base. They are
	// recorded before the push, with the head Prior that it replaces, and Pushed after it.
	Watch
	Work   string `json:"work,omitempty"`
	Base   string `json:"base,omitempty"`
	Prior  string `json:"prior,omitempty"`
	Pushed bool   `json:"pushed,omitempty"`
	// Heard holds the ids of the owner's comments that have been passed on.
	Heard []string `json:"heard,omitempty"`
	// Yours means that only a person can move it on. Why is what it waits for.
	Yours bool   `json:"yours,omitempty"`
	Why   string `json:"why,omitempty"`
	// Misses counts the looks in a row that GitHub did not answer.
	Misses int `json:"misses,omitempty"`
	// Halted means that it blocked the task, so that the next look follows the owner's unblocking.
	Halted bool `json:"halted,omitempty"`
}

// Shows reports that the pull request's head was made from this commit of its task.
func (p *Pull) Shows(work string) bool { return p != nil && p.Pushed && p.Work == work }

// endPull follows a look at a pull request that has not merged.
func (c *Change) endPull(t Task, r Run, rules Rules) {
	was, p := t.Pull, r.Ending.Pull
	t.Pull = p
	switch r.Outcome {
	case OutPassed:
		h := Hold{
			Scope: Only(t.ID), Key: KeyAwaited, Who: ByClock, Until: c.Now.Add(p.Delay(c.Now, 5*time.Minute)),
			Reason: fmt.Sprintf("task %d: %s", t.ID, r.Cause),
		}
		if p.Yours { // as a probe, it is tried at once when the owner starts a shift
			h.Who, h.Probe, h.Until = ByOwner, true, c.Now.Add(p.Delay(c.Now, 30*time.Minute))
			if was == nil || was.Why != p.Why {
				c.Mail = append(c.Mail, Letter{From: Crew, To: ByOwner, Project: t.Project, Subject: Clip("for you: "+t.Name(), 160), Body: r.Cause})
			}
		}
		c.Move(&t, Landing, "released", r.Cause)
		c.Place(nil, h, "")
	case OutRejected: // by the owner's comments, which cost no attempt
		c.reopen(&t, r.Cause)
	case OutBlocked: // by what a person did, which no agent may undo
		t.Reason, t.Vetoed = Clip(r.Cause, 1000), true
		c.Move(&t, Blocked, "blocked", t.Reason)
		c.alert(t, r.Cause, "")
	default:
		c.sendBack(t, rules, r.Cause, r.Evidence, false)
	}
}
