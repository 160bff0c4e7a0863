package desk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Pause starts nothing more, for a while or, if that is zero, until Resume. Running work goes on.
func (d *Desk) Pause(reason string, while time.Duration) error {
	return d.do("pause", 0, func(tx *board.Tx, _ task.Task) error {
		h := task.Hold{Scope: task.Team, Key: task.KeyPause, Who: task.ByOwner, Reason: cmp.Or(d.clean(reason), "paused by the owner")}
		if while > 0 {
			h.Who, h.Until = task.ByClock, tx.Now.Add(while)
		}
		tx.Place(nil, h, "")
		return nil
	})
}

// Resume lifts pauses, limits and open breakers, and returns them. What is still wrong holds again.
func (d *Desk) Resume() (lifted task.Holds, err error) {
	err = d.do("resume", 0, func(tx *board.Tx, _ task.Task) error {
		return lift(tx, func(h task.Hold) bool {
			if slices.Contains([]string{task.KeyBackoff, task.KeyRedMain, task.KeyFinding, task.KeyBudget}, h.Key) && !strings.HasPrefix(string(h.Scope), "push:") {
				return false
			}
			lifted = append(lifted, h)
			return true
		})
	})
	return lifted, err
}

// lift lifts holds on the actor's word, so without telling anyone.
func lift(tx *board.Tx, chosen func(task.Hold) bool) error {
	holds, err := tx.Holds()
	for _, h := range holds {
		if chosen(h) {
			h.Incident = false
			tx.Lift(h)
		}
	}
	return err
}

// liftOwn lifts the holds that are on one task alone.
func liftOwn(tx *board.Tx, id int64) error {
	return lift(tx, func(h task.Hold) bool { return h.Scope == task.Only(id) })
}

// Lift lifts the holds with this key.
func (d *Desk) Lift(key string) error {
	return d.do("resume", 0, func(tx *board.Tx, _ task.Task) error {
		return lift(tx, func(h task.Hold) bool { return h.Key == key })
	})
}

// Attend is for when the owner starts a shift: whatever waited for them is tried again at once,
// and no agent starts from until on, unless that is zero.
func (d *Desk) Attend(until time.Time) error {
	return d.do("resume", 0, func(tx *board.Tx, _ task.Task) error {
		holds, err := tx.Holds()
		for _, h := range holds {
			if h.Key == task.KeyUntil {
				tx.Lift(h)
			} else if h.Probe && h.Who != task.ByClock && h.Active(tx.Now) {
				h.Until = tx.Now
				tx.Place(holds, h, "")
			}
		}
		if !until.IsZero() {
			tx.Place(nil, task.Hold{
				Scope: task.Agents, Key: task.KeyUntil, Who: task.ByOwner, Since: until, Spares: home.Chief,
				Reason: "the shift ended at " + until.Local().Format("15:04"),
			}, "")
		}
		return err
	})
}

// Stop asks one run, or all if id is zero, to save its work and end. It returns their ids.
func (d *Desk) Stop(id int64) (asked []int64, err error) {
	err = d.do("stop", 0, func(tx *board.Tx, _ task.Task) error {
		live, err := tx.Live()
		for _, r := range live {
			if err == nil && (id == 0 || r.ID == id) {
				asked, err = append(asked, r.ID), d.Home.AskToStop(r.ID)
				tx.Events = append(tx.Events, r.Event("stopping", ""))
			}
		}
		if err == nil && id != 0 && len(asked) == 0 {
			return fault.Usage("run %d is not running; `crew status` lists those that are", id)
		}
		return err
	})
	return asked, err
}
