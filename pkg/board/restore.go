package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// LedgerAlone stands in a list of backups for an empty board.
const LedgerAlone = ""

// Restored tells what Restore did.
type Restored struct {
	// From is the backup that was used, and Unsound says why each one before it was not.
	From    string
	Unsound []error
	// Events counts all that the board now has, and Replayed those that came from the ledger.
	Events, Replayed int64
	// Lost counts the events that only the replaced board has. Kept is where that is, if there was one.
	Lost int64
	Kept string
	// Strays is where the folders of the tasks and runs that the board no longer has are, if there were any.
	Strays string

	lastTask, lastRun int64
}

// Restore replaces the board with the first sound one of the backups, brought up to date from the
// ledger. Only rows are rebuilt: no mail is sent again, and nothing is run again.
//
// It refuses while any process has the board open, as every live wrapper has, and those that come
// meanwhile wait. A kill leaves the old board, the new one, or none; with none, writers refuse
// because the ledger is ahead, and Restore can be called again.
func Restore(h home.Home, backups []string) (r Restored, err error) {
	lock, err := durable.Try(h.LockFile(inUseLock), 2*time.Second)
	if errors.Is(err, durable.ErrLocked) {
		return r, fault.Again("%s is in use; end the runs with `crew stop`, close `crew run` and whatever follows the board, and try again", h.BoardFile())
	} else if err != nil {
		return r, err
	}
	defer lock.Release()
	had, undelivered := salvage(h)
	draft := h.Path(".restore")
	defer discard(draft)
	if err := r.build(h, draft, backups, undelivered); err != nil {
		return r, fmt.Errorf("the board is left as it was: %w", err)
	}
	r.Lost = max(had-r.Events, 0)
	aside := filepath.Join(BackupDir(h), "replaced-"+world.Now().Format("2006-01-02T150405.000"))
	if r.Kept, err = setAside(h, aside+".db"); err != nil {
		return r, err
	}
	if err := r.moveStrays(h, aside); err != nil {
		return r, err
	}
	if err := putInPlace(draft, h.BoardFile()); err != nil {
		return r, err
	}
	return r, r.announce(h)
}

// salvage has the old board write out what a crash kept from the ledger and the Maildirs, if it
// still can. It returns its last seq, and the mail that could not be delivered.
func salvage(h home.Home) (last int64, undelivered []Posting) {
	if _, err := os.Stat(h.BoardFile()); err != nil {
		return 0, nil
	}
	b, err := open(h, h.BoardFile())
	if err != nil {
		return 0, nil
	}
	defer b.Close()
	if b.Publish() == nil { // else it may be an old copy, whose mail has gone out since
		undelivered, _ = b.Outbox()
	}
	last, _ = b.LastSeq()
	return last, undelivered
}

func (r *Restored) build(h home.Home, draft string, backups []string, undelivered []Posting) error {
	for _, backup := range backups {
		b, err := openCopy(h, backup, draft)
		if err != nil {
			r.Unsound = append(r.Unsound, fmt.Errorf("%s cannot be used: %w", backup, err))
			continue
		}
		defer b.Close()
		r.From = backup
		if r.Events, r.Replayed, err = b.catchUp(undelivered); err != nil {
			return err
		}
		if r.lastTask, err = b.LastTask(); err != nil {
			return err
		}
		r.lastRun, err = b.lastRun()
		return err
	}
	return errors.Join(r.Unsound...)
}

// setAside moves the board out of the way. The database goes first: without its log it could
// pass for a whole one, whereas SQLite ignores a log that has no database.
func setAside(h home.Home, path string) (kept string, err error) {
	if err := os.MkdirAll(BackupDir(h), 0o700); err != nil {
		return "", err
	}
	for _, ending := range append([]string{""}, sidecars...) {
		switch err := os.Rename(h.BoardFile()+ending, path+ending); {
		case err == nil && ending == "":
			kept = path
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return kept, err
		}
	}
	return kept, errors.Join(durable.SyncDir(BackupDir(h)), durable.SyncDir(string(h)))
}

// moveStrays moves the folders of lost tasks and runs into aside. Their ids will be given out
// again, and a new task would go on in the old one's checkout, and land its work.
func (r *Restored) moveStrays(h home.Home, aside string) error {
	for dir, last := range map[string]int64{"work": r.lastTask, "attached": r.lastTask, "runs": r.lastRun} {
		ids, err := h.IDs(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		for _, id := range ids {
			if name := fmt.Sprint(id); id > last && err == nil {
				r.Strays = aside
				if err = os.MkdirAll(filepath.Join(aside, dir), 0o700); err == nil {
					err = os.Rename(h.Path(dir, name), filepath.Join(aside, dir, name))
				}
			}
		}
		if err := cmp.Or(err, durable.SyncDir(h.Path(dir))); err != nil {
			return fmt.Errorf("move the folders of lost tasks and runs away: %w; mend that, and run `crew restore` again", err)
		}
	}
	return nil
}

// Source names what the board was restored from.
func (r Restored) Source() string {
	if r.From == LedgerAlone {
		return "the ledger alone"
	}
	return fmt.Sprintf("%s and %d later events in the ledger", r.From, r.Replayed)
}

// announce records the restore, which also writes out a ledger that is behind the backup.
func (r Restored) announce(h home.Home) error {
	b, err := open(h, h.BoardFile())
	if err != nil {
		return err
	}
	defer b.Close()
	return b.Update(home.Owner, func(tx *Tx) error {
		tx.Events = append(tx.Events, task.Event{Type: "board.restored", Text: "from " + r.Source()})
		return h.Wake()
	})
}
