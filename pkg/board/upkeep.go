package board

import (
	"errors"
	"fmt"
	"strings"
	"time"

	codes "modernc.org/sqlite/lib"

	"nightcrew/pkg/durable"
)

var errUnsound = errors.New("fails SQLite's integrity check")

// Damaged reports that err is about the board's file being corrupt.
func Damaged(err error) bool {
	return errors.Is(err, errUnsound) || code(err) == codes.SQLITE_CORRUPT || code(err) == codes.SQLITE_NOTADB
}

// Integrity runs SQLite's own check, which reads the whole file.
func (b *Board) Integrity() error {
	verdict, err := one[string](b, "PRAGMA integrity_check(1)")
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("%s %w: %s", b.file, errUnsound, strings.Join(strings.Fields(verdict), " "))
	}
	return err
}

// Checkpoint empties the write-ahead log, and reports false if a reader kept it from that.
func (b *Board) Checkpoint() (emptied bool, err error) {
	lock, err := b.lock()
	if err != nil {
		return false, err
	}
	defer lock.Release()
	usual, err := one[int](b, "PRAGMA busy_timeout")
	if err != nil {
		return false, err
	}
	if err := b.script("PRAGMA busy_timeout = 1000"); err != nil { // every writer waits as long as this does
		return false, err
	}
	// A checkpoint that was blocked is no error: only its first column says so.
	row, err := first(each(b, func(r *[3]int) []any { return []any{&r[0], &r[1], &r[2]} }, "PRAGMA wal_checkpoint(TRUNCATE)"))
	return err == nil && row[0] == 0, errors.Join(err, b.script(fmt.Sprint("PRAGMA busy_timeout = ", usual)))
}

// A Backlog is what is committed, but not yet in the ledger or the Maildirs.
type Backlog struct {
	// Events is negative when the board is older than the ledger.
	Events int64
	Mail   []Posting
}

// Empty reports that the stores agree.
func (l Backlog) Empty() bool { return l.Events == 0 && len(l.Mail) == 0 }

// Backlog looks between two writers' turns, and changes nothing. Its error is durable.ErrLocked
// if no turn ends within patience.
func (b *Board) Backlog(patience time.Duration) (l Backlog, err error) {
	lock, err := durable.Try(b.home.LockFile("board"), patience)
	if err != nil {
		return l, err
	}
	defer lock.Release()
	end, err := b.ledger().End()
	if err != nil {
		return l, err
	}
	last, err := b.LastSeq()
	if err != nil {
		return l, err
	}
	l.Events = last - end.Seq
	l.Mail, err = b.Outbox()
	return l, err
}

// RotateLedger starts a new ledger file.
func (b *Board) RotateLedger() error {
	lock, err := b.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	return b.ledger().Rotate()
}
