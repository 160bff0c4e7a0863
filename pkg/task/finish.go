package task

import (
	"cmp"
	"fmt"
	"strings"
)

// endFinishing follows a check, a review or a landing.
func (c *Change) endFinishing(t Task, r Run, rules Rules) {
	if r.Outcome.Well() {
		t.Faults = 0
	}
	switch r.Outcome {
	case OutPassed:
		t.Checked = true
		c.Move(&t, Review, "checked", "")
	case OutApproved:
		c.Approve(t, r.Role)
	case OutLanded:
		t.Landed = r.Ending.Commit
		c.Finish(t)
	case OutBlocked:
		c.Block(t, rules, r.Verdict.Text, "", false)
	case OutRejected:
		c.Reject(t, rules, r.Role, r.Verdict.Text)
	case OutRefused, OutRed:
		t.Red = cmp.Or(r.Ending.Red, t.Spent.Red)
		c.sendBack(t, rules, r.Cause, r.Evidence, false)
	case OutConflict:
		if t.Conflicts++; t.Conflicts > MaxConflicts {
			c.Block(t, rules, fmt.Sprintf("%s, for the %dth time", r.Cause, t.Conflicts), "", false)
		} else {
			c.reopen(&t, r.Cause)
		}
	default:
		c.repeatStep(t, r, rules)
	}
}

// repeatStep has a step that reached no result done again. The work itself is not at fault.
func (c *Change) repeatStep(t Task, r Run, rules Rules) {
	if r.free() {
		c.Move(&t, t.Status, "released", r.Cause)
		return
	}
	if t.Faults++; t.Faults >= rules.Attempts+r.Outcome.leeway() {
		c.Block(t, rules, fmt.Sprintf("its %s came to nothing %d times: %s", r.Step, t.Faults, r.Cause), r.Evidence, false)
		return
	}
	c.Move(&t, t.Status, "released", r.Cause)
	if r.Outcome != OutLost {
		c.backOff(t, rules, t.Faults, r.Cause)
	}
}

// leeway lets a landing that was killed be finished even where attempts is 1.
func (o Outcome) leeway() int {
	if o == OutLost {
		return 2
	}
	return 0
}

// Approve lets the task's commit land.
func (c *Change) Approve(t Task, by string) {
	t.Approver = by
	c.Move(&t, Landing, "approved", t.Commit)
}

// Reject sends the task back with a reviewer's findings.
func (c *Change) Reject(t Task, rules Rules, by, findings string) {
	c.sendBack(t, rules, "rejected by "+by+": "+Clip(findings, 200), findings, false)
}

// Finish makes a task done.
func (c *Change) Finish(t Task) {
	t.Reason, t.Lease, t.Intent = "", nil, nil
	c.Move(&t, Done, "done", t.Title)
	if t.ReportTo != "" {
		c.tellOf(t, "done: "+t.Name(), fmt.Sprintf("%s says:\n\n%s\n\n%s", t.Role, t.Summary, t.evidence()))
	} else if t.Kind == Goal {
		c.tellOf(t, "done: "+t.Title, t.Summary)
	}
}

// evidence is what code itself has seen of a task that is done.
func (t Task) evidence() string {
	var seen []string
	if t.Landed != "" {
		seen = append(seen, fmt.Sprintf("it passed the gate of %s and landed as %.10s, approved by %s", t.Project, t.Landed, cmp.Or(t.Approver, "nobody")))
	}
	if t.Rounds > 0 {
		seen = append(seen, fmt.Sprintf("its parts are finished (`crew-board list --epic %d`)", t.ID))
	}
	for _, path := range t.Attached {
		seen = append(seen, "it attached "+path)
	}
	if seen == nil {
		return "Evidence: none. Nothing landed and nothing is attached, so there is only the claim above."
	}
	return "Evidence: " + strings.Join(seen, "; ") + "."
}
