package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// loopChores lists the prechecks of the loops that have no unfinished work. It also reports the
// loops whose files are broken, and forgets those that are gone.
func loopChores(c *home.Crew, tx *board.Tx) (chores []task.Chore, err error) {
	names := loop.Names(c.Home)
	records, err := board.KeptUnder[loop.Record](tx.Board, loop.Prefix)
	if err != nil || len(names)+len(records) == 0 {
		return nil, err
	}
	holds, err := tx.Holds()
	for _, r := range records {
		if !slices.Contains(names, r.Name) {
			forgetLoop(tx, holds, loop.Prefix+r.Name)
		}
	}
	for _, name := range names {
		l, broken := loop.Load(c, name)
		record := loop.Record{Name: name, Fired: tx.Now, Worked: tx.Now}
		if i := slices.IndexFunc(records, func(r loop.Record) bool { return r.Name == name }); i >= 0 {
			record = records[i]
		} else {
			record.Keep(tx, "added")
		}
		if broken != nil {
			l.Report(&tx.Change, holds, loop.KeySettings, "the loop "+name+" cannot fire: "+broken.Error(), "All other work goes on.")
			continue
		}
		l.Report(&tx.Change, holds, loop.KeySettings, "", "")
		due, failed := nextFiring(tx, l, record)
		if err = errors.Join(err, failed); !due.IsZero() {
			chores = append(chores, l.Chore(due))
		}
	}
	return chores, err
}

func forgetLoop(tx *board.Tx, holds task.Holds, key string) {
	tx.Events = append(tx.Events, task.Event{Type: "loop.removed", Text: loop.NameOf(key), Entry: &task.Entry{Key: key}})
	tx.Drop = append(tx.Drop, key)
	for _, h := range holds {
		if h.Scope == task.Scope(key) {
			tx.Lift(h)
		}
	}
}

// nextFiring is zero while the loop must not fire. A firing that was cut short, and so is still
// due, is made up for after a pause.
func nextFiring(tx *board.Tx, l loop.Loop, record loop.Record) (time.Time, error) {
	due := l.Due(record, tx.Now)
	if due.After(tx.Now) {
		return due, nil
	}
	if work, err := tx.Keyed(l.Key()); err != nil || work.ID != 0 {
		return time.Time{}, err
	}
	last, err := tx.LastChore(l.Key())
	if last.Ending != nil && last.Claimed.After(record.Fired) && tx.Now.Sub(last.Ended).Abs() < time.Minute {
		due = last.Ended.Add(time.Minute)
	}
	return due, err
}

// Fire runs a loop's precheck now, whatever its schedule says, and returns the run as it ended.
func Fire(ctx context.Context, c *home.Crew, b *board.Board, l loop.Loop) (r task.Run, err error) {
	if err := run.Reap(c, b); err != nil {
		return r, err
	}
	err = b.Update("loop-wrap", func(tx *board.Tx) error {
		tx.Quiet, r = true, l.Chore(tx.Now).Run()
		v, err := Look(c, b, tx.Now)
		work, unread := tx.Keyed(l.Key())
		switch wait := v.choreWait(r); {
		case err != nil || unread != nil:
			return errors.Join(err, unread)
		case wait != nil:
			return fault.Again("the loop %s waits: %s", l.Name, wait)
		case work.ID != 0:
			return fault.Again("the loop %s still has task %d, which is %s; see `crew-board show %[2]d`", l.Name, work.ID, work.Status)
		}
		r, err = tx.Claim(task.Task{}, r)
		return err
	})
	if err != nil {
		return r, err
	}
	return run.Supervise(ctx, c, b, r.ID, run.Precheck)
}
