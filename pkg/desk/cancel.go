package desk

import (
	"cmp"
	"errors"
	"fmt"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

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
