package desk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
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

// Await returns the tasks once each is done, cancelled or blocked.
func (d *Desk) Await(ctx context.Context, ids []int64) (tasks []task.Task, err error) {
	err = world.Poll(ctx, 50*time.Millisecond, func() (bool, error) {
		tasks = nil
		for _, id := range ids {
			t, err := d.Board.Task(id)
			if err != nil {
				return false, err
			}
			tasks = append(tasks, t)
		}
		return !slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Step() != "" }), nil
	})
	return tasks, err
}
