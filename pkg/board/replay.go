package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"nightcrew/pkg/home"
	"nightcrew/pkg/ledger"
	"nightcrew/pkg/task"
)

// openCopy copies a backup to draft, and opens that if it is sound and of this home's history.
func openCopy(h home.Home, backup, draft string) (*Board, error) {
	if err := startDraft(draft); err != nil {
		return nil, err
	}
	if backup != LedgerAlone {
		if err := copyFile(backup, draft); err != nil {
			return nil, err
		}
	}
	b, err := open(h, draft)
	if err == nil {
		if err = b.sound(); err == nil {
			return b, nil
		}
		b.Close()
	}
	if Damaged(err) { // its message would name the draft
		err = errors.New("it is damaged")
	}
	return nil, err
}

// copyFile fills the draft, which keeps its own mode: a backup may well be read-only.
func copyFile(backup, draft string) error {
	in, err := os.Open(backup)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(draft, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	n, err := io.Copy(out, in)
	if n == 0 && err == nil { // SQLite would take it for a new board
		err = errors.New("it is empty")
	}
	return errors.Join(err, out.Close())
}

func (b *Board) sound() error {
	if err := b.Integrity(); err != nil {
		return err
	}
	if findings, err := b.Audit(); err != nil {
		return err
	} else if len(findings) > 0 {
		return errors.New(findings[0].Cause)
	}
	return b.sameHistory()
}

// sameHistory compares the last event that both the board and the ledger have.
func (b *Board) sameHistory() error {
	last, err := b.LastSeq()
	if err != nil {
		return err
	}
	if end, err := b.ledger().End(); err == nil { // else the replay names the bad line
		last = min(last, end.Seq)
	}
	want, err := one[string](b, "SELECT line FROM event WHERE seq = ?", last)
	if err != nil || last == 0 {
		return err
	}
	for line, err := range b.ledger().Lines(last - 1) {
		if seq, _ := ledger.Seq(line.Text); err != nil || seq > last || string(line.Text) == want {
			return err
		} else if seq == last {
			return fmt.Errorf("its event %d is not the one at %s:%d, so it is from another history", last, line.File, line.Number)
		}
	}
	return nil
}

// catchUp replays the ledger past the last event of a draft, whose outbox becomes undelivered:
// what a backup has there went out long ago.
func (b *Board) catchUp(undelivered []Posting) (last, replayed int64, err error) {
	from, err := b.LastSeq()
	if err != nil {
		return 0, 0, err
	}
	if err := b.script("PRAGMA journal_mode = OFF; DELETE FROM outbox"); err != nil { // a draft that fails is thrown away
		return 0, 0, err
	}
	err = b.transact("BEGIN IMMEDIATE", func() (err error) {
		for _, p := range undelivered {
			if err := b.exec("INSERT INTO outbox (box, key, raw) VALUES (?, ?, ?)", p.Box, p.Key, p.Raw); err != nil {
				return err
			}
		}
		last, err = b.replay(from)
		return err
	})
	return last, last - from, cmp.Or(err, b.useWAL())
}

func (b *Board) replay(from int64) (last int64, err error) {
	const next = "mend it, or keep a copy and cut the ledger before that line, which gives up the events from there on"
	last, past := from, from == 0
	for line, err := range b.ledger().Lines(from) {
		if err != nil {
			return last, err
		}
		seq, _ := ledger.Seq(line.Text)
		if !past && seq <= from { // damage before the backup's end does not matter
			past = seq == from
			continue
		}
		var e task.Event
		switch err := json.Unmarshal(line.Text, &e); {
		case err != nil || e.Type == task.TaskAdded && (e.Spec == nil || e.State == nil):
			return last, fmt.Errorf("%s:%d is not an event; %s", line.File, line.Number, next)
		case seq != last+1:
			return last, fmt.Errorf("%s:%d has seq %d where %d belongs; put back any older ledger file that was moved, or else %s",
				line.File, line.Number, seq, last+1, next)
		}
		if err := b.apply(e, line.Text); err != nil {
			return last, fmt.Errorf("replay %s:%d: %w", line.File, line.Number, err)
		}
		last, past = seq, true
	}
	return last, nil
}
