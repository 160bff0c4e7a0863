package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

// Edit changes what a task asks for. change sees the Project as it would be typed.
func (d *Desk) Edit(id int64, change func(*task.Spec)) error {
	return d.do("edit", id, func(tx *board.Tx, t task.Task) (err error) {
		spec := t.Spec
		spec.Project = cmp.Or(spec.Project, home.NoProject)
		change(&spec)
		if spec.Project, err = d.Settings.ProjectFor(spec.Project); err != nil {
			return err
		}
		switch {
		case t.Status.Finished():
			return wrongStatus(t, "file a new task instead")
		case spec.Project != t.Project && (t.Run != 0 || t.Commit != ""):
			return fault.Usage("task %d has work in %s already; cancel it, and file a new one", id, t.Project)
		case spec.Role != t.Role && t.Role == home.Owner && t.Author != d.Actor && !d.speaksForOwner():
			return fmt.Errorf("task %d is the owner's to do; leave it to them", id)
		case spec.Role != t.Role && (t.Run != 0 || !canWait(t)):
			return wrongStatus(t, "its role can change only while it is open or blocked")
		}
		if err := d.check(&spec, map[string]bool{}); err != nil {
			return err
		}
		tx.Events = append(tx.Events, task.Event{Type: "task.edited", Task: id, Role: spec.Role, Spec: &spec})
		return nil
	})
}

// Dep makes a task wait for those in add, and no longer for those in remove.
func (d *Desk) Dep(id int64, add, remove []int64) error {
	return d.do("dep", id, func(tx *board.Tx, t task.Task) error {
		if !canWait(t) {
			return fault.Usage("task %d is %s, and past waiting for others", id, t.Status)
		}
		for _, needs := range remove {
			if !slices.Contains(t.After, needs) {
				return fault.Usage("task %d is not after task %d; `crew-board show %[1]d` lists what it is after", id, needs)
			}
		}
		t.After = slices.DeleteFunc(append(t.After, add...), func(n int64) bool { return slices.Contains(remove, n) })
		if err := cmp.Or(checkAfter(tx, add), d.check(&t.Spec, map[string]bool{t.Role: true})); err != nil {
			return err
		}
		tx.Events = append(tx.Events, task.Event{Type: "task.edited", Task: id, Role: t.Role, Spec: &t.Spec})
		if err := tx.Flush(); err != nil {
			return err
		}
		return checkCycle(tx, id)
	})
}

// Note adds to what a task's later runs are told.
func (d *Desk) Note(id int64, text string) error {
	return d.do("note", id, func(tx *board.Tx, t task.Task) error {
		if d.clean(text) == "" {
			return fault.Usage("the note is empty; give its text")
		}
		return d.note(tx, t, text)
	})
}

func (d *Desk) note(tx *board.Tx, t task.Task, text string) error {
	text, err := d.remark(text)
	if text != "" {
		tx.Events = append(tx.Events, task.Event{Type: task.TaskNoted, Task: t.ID, Role: t.Role, Text: text})
	}
	return err
}

// Unblock has a blocked task go on from where it stopped.
func (d *Desk) Unblock(id int64, note string) error {
	return d.do("unblock", id, func(tx *board.Tx, t task.Task) error {
		if t.Status != task.Blocked {
			return fault.Usage("task %d is %s, not blocked; `crew-board show %[1]d` says what it waits for", id, t.Status)
		}
		return d.revive(tx, t, "unblocked", note, false)
	})
}

// Retry has a blocked, cancelled or delayed task worked on again now, from its saved files.
func (d *Desk) Retry(id int64, note string) error {
	return d.do("retry", id, func(tx *board.Tx, t task.Task) error {
		if t.Run != 0 || t.Status == task.Done || t.Status == task.Running {
			return wrongStatus(t, "there is nothing to retry")
		}
		return d.revive(tx, t, "retried", note, t.Status == task.Blocked || t.Status == task.Cancelled)
	})
}

func (d *Desk) revive(tx *board.Tx, t task.Task, what, note string, anew bool) error {
	if d.IsOwner() {
		t.Rescues, t.Charged = 0, 0
	} else if t.Vetoed && !d.speaksForOwner() {
		return fmt.Errorf("the owner made task %d %s; leave it to them", t.ID, t.Status)
	} else if t.Rescues++; t.Rescues > task.MaxRescues {
		return fmt.Errorf("agents have restarted task %d %d times; leave it to the owner", t.ID, task.MaxRescues)
	}
	if t.Status == task.Cancelled && t.Key != "" {
		if twin, err := tx.Keyed(t.Key); err != nil || twin.ID != 0 {
			return cmp.Or(err, fault.Usage("task %d has taken the place of task %d; use that one", twin.ID, t.ID))
		}
	}
	if err := d.note(tx, t, note); err != nil {
		return err
	}
	tx.Revive(t, what, "", anew)
	return liftOwn(tx, t.ID)
}

// liftOwn lifts the holds that are on one task alone.
func liftOwn(tx *board.Tx, id int64) error {
	return lift(tx, func(h task.Hold) bool { return h.Scope == task.Only(id) })
}

// Cancel ends a task and its unfinished parts, stops their runs, and blocks the tasks that were
// to come after them. It returns the ids of those.
func (d *Desk) Cancel(id int64, reason string) (blocked []int64, err error) {
	var cancelled []task.Task
	err = d.do("cancel", id, func(tx *board.Tx, t task.Task) error {
		if t.Status.Finished() {
			return fault.Usage("task %d is %s already", id, t.Status)
		}
		if cancelled, err = cancelTree(tx, t, cmp.Or(d.clean(reason), "cancelled by "+d.Actor)); err != nil {
			return err
		}
		if err := d.dropMail(tx, t); err != nil {
			return err
		}
		for _, t := range cancelled {
			ids, err := d.blockDependants(tx, t)
			if blocked = append(blocked, ids...); err != nil {
				return err
			}
		}
		return nil
	})
	for _, t := range cancelled {
		if err == nil && t.Run != 0 {
			err = d.Home.AskToStop(t.Run)
		}
	}
	return blocked, err
}

// dropMail marks the mail that a cancelled task was to answer, which would otherwise file it again.
func (d *Desk) dropMail(tx *board.Tx, t task.Task) error {
	if t.Kind != task.Mail {
		return nil
	}
	unread, err := mail.Box(d.Home.Mailbox(t.Role)).Unread()
	tx.Read = map[string][]string{}
	for _, e := range unread {
		tx.Read[t.Role] = append(tx.Read[t.Role], e.Key)
	}
	if len(unread) > 0 && !d.IsOwner() {
		tx.Tell("mail for "+t.Role+" was set aside", fmt.Sprintf("%s cancelled task %d. `crew-mail read %s --all` shows the mail.", d.Actor, t.ID, t.Role))
	}
	return err
}

func cancelTree(tx *board.Tx, t task.Task, reason string) ([]task.Task, error) {
	if t.Intent != nil && t.Status == task.Landing {
		return nil, fault.Again("task %d is being merged right now; look at it again in a moment", t.ID)
	}
	tx.Cancel(t, reason)
	if err := errors.Join(liftOwn(tx, t.ID), tx.Flush()); err != nil {
		return nil, err
	}
	cancelled := []task.Task{t}
	parts, err := board.Collect(tx.Tasks(board.Filter{Epic: t.ID}))
	for _, part := range parts {
		if err == nil && !part.Status.Finished() {
			var more []task.Task
			more, err = cancelTree(tx, part, fmt.Sprintf("its epic, task %d, was cancelled", t.ID))
			cancelled = append(cancelled, more...)
		}
	}
	return cancelled, err
}

func (d *Desk) blockDependants(tx *board.Tx, cancelled task.Task) (ids []int64, err error) {
	dependants, err := tx.Dependants(cancelled.ID)
	for _, t := range dependants {
		if t.Status != task.Open {
			continue
		}
		ids = append(ids, t.ID)
		if reason := fmt.Sprintf("it was to come after task %d, which was cancelled", cancelled.ID); d.IsOwner() {
			tx.Halt(t, reason)
		} else {
			tx.Block(t, d.rules(), reason, "", false)
		}
	}
	return ids, errors.Join(err, tx.Flush())
}
