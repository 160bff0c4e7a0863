package task

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAPullRequestAlwaysWaitsForSomeone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLife(t)
		l.task.Status, l.task.Approver = Landing, l.rules.Reviewer
		opened := l.now
		for l.task.Status == Landing {
			r := l.claim(t)
			p := &Pull{Watch: Watch{Since: opened}, Yours: rapid.Bool().Draw(t, "yours")}
			if p.Yours {
				p.Why = "merge it"
			}
			r.Verdict, r.Ending = nil, &Ending{Pull: p, Outcome: rapid.SampledFrom([]Outcome{OutPassed, OutPassed, OutPassed, OutRejected, OutBlocked, OutRed}).Draw(t, "look")}
			before := l.task
			c := l.commit(func(c *Change) { c.End(l.task, r, l.rules) })
			after, waits := l.task, r.Outcome == OutPassed
			h, held := l.rules.Holds.Find(Only(1), KeyAwaited)
			news := p.Yours && (before.Pull == nil || !before.Pull.Yours)
			for promise, kept := range map[string]bool{
				"only a merge ends it":                after.Status != Done,
				"the next look is soon, but not now":  !waits || held && h.Active(l.now) && h.Due(l.now.Add(30*time.Minute)),
				"it names who moves it":               !waits || (h.Who == ByOwner) == p.Yours,
				"the owner hears of their turn once":  !waits || (len(c.Mail) == 1) == news,
				"only red CI spends an attempt":       (after.Attempts > before.Attempts) == (r.Outcome == OutRed),
				"new work needs a new approval":       after.Status != Open || after.Approver == "",
				"no agent undoes what a person chose": r.Outcome != OutBlocked || after.Vetoed && len(c.Ensure) == 0 && len(c.Mail) == 1,
			} {
				if !kept {
					t.Fatalf("broken: %s; after %s the task went from %+v to %+v", promise, r.Outcome, before.State, after.State)
				}
			}
		}
	})
}
