package task

import (
	"fmt"
	"strings"
)

// Block stops a task, and hands it to whoever can move it: the planner, for a part of a plan
// or a task too big for its runs, and otherwise, or once the planner has had its turns, the owner.
func (c *Change) Block(t Task, rules Rules, reason, evidence string, tooBig bool) {
	rescue := rules.Planner != "" && rules.Planner != t.Role && (t.Epic != 0 || tooBig) && t.Kind != Mail &&
		t.Rescues < MaxRescues && t.Depth+1 < MaxDepth
	c.Halt(t, reason)
	if !rescue {
		c.alert(t, reason, evidence)
		return
	}
	title := "Unblock "
	if tooBig {
		title = "Split "
	}
	c.Ensure = append(c.Ensure, t.Breed(Spec{
		Key: RescueKey(t.ID), Kind: Rescue, Role: rules.Planner, Project: t.Project, Priority: 1,
		Title: Clip(title+t.Name(), 200),
		Body:  strings.TrimSpace(fmt.Sprintf("Task %d is blocked: %s\n\n%s", t.ID, reason, evidence)),
		Accept: fmt.Sprintf("Task %d is unblocked with what it lacked, split into parts, or cancelled. "+
			"If only the owner can help, leave it blocked and say in your summary what they must do.", t.ID),
	}))
}

// afterRescue has a task that the planner split wait for its parts, and gives one that it left
// blocked to the owner.
func (c *Change) afterRescue(origin, rescue Task) {
	switch {
	case origin.Status != Blocked || origin.Vetoed || origin.Asking:
	case origin.Waits > 0:
		origin.Rescues++
		c.Revive(origin, "unblocked", "it waits for its new parts", true)
	default:
		c.alert(origin, origin.Reason, rescue.Role+" could not move it: "+rescue.Summary)
	}
}

// RescueKey is the key of the planner's task about a blocked one.
func RescueKey(id int64) string { return fmt.Sprint("rescue:", id) }

// Halt blocks a task and tells nobody, for when the owner does it.
func (c *Change) Halt(t Task, reason string) {
	t.Reason, t.Vetoed, t.Lease = Clip(reason, 1000), c.Actor == ByOwner && t.Lease == nil, nil
	c.Move(&t, Blocked, "blocked", t.Reason)
}

// ask blocks a task on a question, which the owner's answer unblocks.
func (c *Change) ask(t Task, by string, v Verdict) {
	t.Asking = true
	c.Halt(t, "it asks: "+v.Text)
	c.Ask = append(c.Ask, Question{Text: v.Text, Options: v.Options, Asker: by, Project: t.Project, Task: t.ID})
}

func (c *Change) alert(t Task, reason, evidence string) {
	body := fmt.Sprintf("%s is blocked: %s\n\n", t.Name(), reason)
	if evidence != "" {
		body += evidence + "\n\n"
	}
	c.tellOf(t, "blocked: "+t.Name(), body+fmt.Sprintf(
		"See `crew-board show %[1]d`, then `crew-board unblock %[1]d --note TEXT` or `crew-board cancel %[1]d`.", t.ID))
}

// Revive puts a blocked or cancelled task back on its way, with fresh bounds. Work that had been
// checked or approved goes on from there, unless anew is set.
func (c *Change) Revive(t Task, what, note string, anew bool) {
	to := Open
	switch {
	case t.Intent != nil: // the branch may have moved; only a landing can tell
		to = Landing
	case anew || t.Waits > 0:
		t.Checked, t.Approver = false, ""
	case t.Approver != "":
		to = Landing
	case t.Checked:
		to = Review
	case t.Status == Review || t.Status == Landing:
		to = t.Status
	}
	if anew {
		t.Session = ""
	}
	t.Spent, t.Reason, t.Vetoed = Spent{Charged: t.Charged}, "", false
	c.Move(&t, to, what, note)
	c.Drop = append(c.Drop, RescueKey(t.ID))
}

// Cancel ends a task for good. Its run, if it has one, changes nothing from now on.
func (c *Change) Cancel(t Task, reason string) {
	t.Reason, t.Vetoed, t.Lease = Clip(reason, 300), c.Actor == ByOwner, nil
	c.Move(&t, Cancelled, "cancelled", t.Reason)
	if p := t.Pull; p != nil && p.URL != "" && !p.Halted {
		c.Tell(Clip("cancelled: "+t.Name(), 160), "Its pull request is no longer watched. Close it, unless you want it: "+p.URL)
	}
	c.Drop = append(c.Drop, RescueKey(t.ID))
}
