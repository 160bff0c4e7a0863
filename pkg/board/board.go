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
	"errors"
	"net/url"

	_ "modernc.org/sqlite" // the driver

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
)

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

// inUseLock is shared by every process that has the board open. One that kept a replaced file
// open would go on writing to it, and from there to the ledger.
const inUseLock = "board-open"

// Open opens the home's board, making or migrating it where needed.
func Open(h home.Home) (*Board, error) {
	lock, err := durable.Share(h.LockFile(inUseLock))
	if err != nil {
		return nil, err
	}
	b, err := open(h, h.BoardFile())
	if err != nil {
		lock.Release()
		return nil, err
	}
	b.inUse = lock
	return b, nil
}

func open(h home.Home, file string) (*Board, error) {
	// The cache, in KiB, is small because it counts against each program's memory, and the system caches the file too.
	dsn := url.URL{Scheme: "file", Path: file, RawQuery: "_pragma=busy_timeout(60000)&_pragma=fullfsync(1)&_pragma=cache_size(-500)"}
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
