package desk

import (
	"crypto/rand"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Claim leases a role's first ready task to an outside worker, who takes no slot.
func (d *Desk) Claim(role string, lease time.Duration) (claimed task.Task, err error) {
	if _, err := d.Home.Role(role); err != nil && role != home.Owner {
		return claimed, err
	}
	err = d.do("claim", 0, func(tx *board.Tx, _ task.Task) error {
		if err := ExpireLeases(tx, d.rules()); err != nil {
			return err
		}
		ready, err := d.ready(role, 1, tx.Now, true)
		if len(ready) == 1 {
			claimed = ready[0]
			claimed.Leases++
			claimed.Lease = &task.Lease{Token: rand.Text(), Until: tx.Now.Add(lease)}
			tx.Move(&claimed, task.Running, "leased", "")
		}
		return err
	})
	if err == nil && claimed.ID == 0 {
		err = fault.Again("nothing is ready for %s", role)
	}
	return claimed, err
}

// Renew extends a lease.
func (d *Desk) Renew(id int64, token string, lease time.Duration) error {
	return d.do("renew", id, func(tx *board.Tx, t task.Task) error {
		if t.Lease == nil {
			return wrongStatus(t, "it has no lease to renew")
		}
		if err := d.fits(t, task.OutDone, token); err != nil {
			return err
		}
		t.Lease.Until = tx.Now.Add(lease)
		tx.Move(&t, task.Running, "renewed", "")
		return nil
	})
}

// ExpireLeases takes back the tasks whose leases have run out.
func ExpireLeases(tx *board.Tx, rules task.Rules) error {
	expired, err := tx.Leased(tx.Now, 0)
	if err != nil {
		return err
	}
	for _, t := range expired {
		tx.Expire(t, rules)
	}
	return tx.Flush()
}

// Ready returns up to most tasks, of one role or of all, whose dependencies are finished.
func (d *Desk) Ready(role string, most int) ([]task.Task, error) {
	return d.ready(role, most, time.Time{}, false)
}

func (d *Desk) ready(role string, most int, now time.Time, heedHolds bool) ([]task.Task, error) {
	lanes, err := d.Board.Lanes()
	if err != nil {
		return nil, err
	}
	var holds task.Holds
	if heedHolds {
		if holds, err = d.Board.Holds(); err != nil {
			return nil, err
		}
	}
	held := func(id int64, l board.Lane) bool {
		_, held := holds.Against(task.Run{Task: id, Role: l.Role, Claim: task.Claim{Step: task.StepWork, Project: l.Project}}, nil, now)
		return held
	}
	lanes = slices.DeleteFunc(lanes, func(l board.Lane) bool { return role != "" && l.Role != role || held(0, l) })
	return d.Board.Ready(lanes, most, func(t task.Task) bool { return !held(t.ID, board.Lane{Role: t.Role, Project: t.Project}) })
}
