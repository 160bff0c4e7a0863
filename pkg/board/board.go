// Package board is the crew's one truth: a SQLite database in WAL mode, and the only SQL.
//
// Nothing is written but events, from which every row is derived (apply.go), so replaying the
// ledger rebuilds the board. A transaction holds the events and the mail that they cause; the
// ledger and the Maildirs are written from it after the commit (publish.go). Writers queue on one
// kernel lock, which also covers that writing. It holds no policy, and needs a local file system.
package board

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"

	_ "modernc.org/sqlite" // the driver

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

//go:embed migrations/*.sql
var migrations embed.FS

// A Board is one connection, for one goroutine at a time.
type Board struct {
	home home.Home
	file string
	db   *sql.DB
	conn *sql.Conn
	// prepared keeps statements that run many times, as in an import, from being parsed again.
	prepared map[string]*sql.Stmt
	// inUse keeps Restore from replacing the file while it is open.
	inUse durable.Lock
}

// Open opens the home's board, making or migrating it where needed.
func Open(h home.Home) (*Board, error) { return openShared(h) }

func open(h home.Home, file string) (*Board, error) {
	dsn := url.URL{Scheme: "file", Path: file, RawQuery: "_pragma=busy_timeout(60000)&_pragma=fullfsync(1)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	b := &Board{home: h, file: file, db: db, prepared: map[string]*sql.Stmt{}}
	if b.conn, err = db.Conn(context.Background()); err != nil {
		return nil, errors.Join(b.fail(err), db.Close())
	}
	if err := b.migrate(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close closes the board. Whatever was committed is already durable, so there is no error to act on.
func (b *Board) Close() {
	for _, stmt := range b.prepared {
		_ = stmt.Close()
	}
	_ = b.conn.Close()
	_ = b.db.Close()
	b.inUse.Release()
}

func (b *Board) lock() (durable.Lock, error) { return durable.Acquire(b.home.LockFile("board")) }

func (b *Board) migrate() error {
	steps, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	version, err := one[int](b, "PRAGMA user_version")
	if err != nil || version == len(steps) {
		return err
	}
	lock, err := b.lock() // switching to WAL ignores the busy timeout
	if err != nil {
		return err
	}
	defer lock.Release()
	if version, err = one[int](b, "PRAGMA user_version"); err != nil {
		return err
	} else if version > len(steps) {
		return fault.Config("%s has format %d, and this Nightcrew knows only %d; upgrade Nightcrew", b.file, version, len(steps))
	}
	if end, _ := b.ledger().End(); version == 0 && end.Seq > 0 && b.file == b.home.BoardFile() { // an empty board would pass for the truth
		return fault.Config("%s is missing or empty, but the ledger has %d events; run `crew restore`", b.file, end.Seq)
	}
	if err := b.useWAL(); err != nil {
		return err
	}
	for ; version < len(steps); version++ {
		script, err := migrations.ReadFile("migrations/" + steps[version].Name())
		if err != nil {
			return err
		}
		err = b.transact("BEGIN IMMEDIATE", func() error {
			return b.script(fmt.Sprintf("%s; PRAGMA user_version = %d", script, version+1))
		})
		if err != nil {
			return fmt.Errorf("migration %s: %w", steps[version].Name(), err)
		}
	}
	return nil
}

// useWAL tries again while another process is still reading the empty file's version.
func (b *Board) useWAL() (err error) {
	for range 1000 {
		if _, err = one[string](b, "PRAGMA journal_mode = WAL"); !isBusy(err) {
			break
		}
	}
	return err
}

func (b *Board) transact(begin string, do func() error) error {
	if err := b.script(begin); err != nil {
		return err
	}
	err := do()
	if err == nil {
		err = b.script("COMMIT")
	}
	if err != nil {
		_ = b.script("ROLLBACK") // SQLite has often done so itself
	}
	return err
}

// View lets several reads see one moment of the board.
func (b *Board) View(read func() error) error { return b.transact("BEGIN", read) }
