package health

import (
	"errors"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
)

const (
	// maxWAL is eight times the size at which SQLite checkpoints by itself.
	maxWAL      = 32 << 20
	maxLedger   = 32 << 20
	keepBackups = 7
)

// errBusy ends a pass with no verdict: a large import holds the lock for a while too.
var errBusy = fault.Again("the board is busy; the next pass looks again")

// size is zero for a file that does not exist.
func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func (p *pass) openBoard() (err error) {
	if size(p.Home.BoardFile()) == 0 { // opening would make a new one
		return fmt.Errorf("%s is missing or empty; run `crew restore`", p.Home.BoardFile())
	}
	p.board, err = board.Open(p.Home)
	return err
}

func (p *pass) checkIntegrity() error { return p.board.Integrity() }

// checkBacklog sees that the board can be written to, and finishes what a crash left unwritten.
func (p *pass) checkBacklog() (err error) {
	const patience = 3 * time.Second
	p.backlog, err = p.board.Backlog(patience)
	switch locked := errors.Is(err, durable.ErrLocked); {
	case locked && p.lasted("lock", grace):
		return fmt.Errorf("one process keeps %s locked, so nothing can be written; find it with lsof, and end it", p.Home.LockFile("board"))
	case locked:
		return errBusy
	case p.backlog.Events < 0:
		return fmt.Errorf("%s is %d events behind the ledger; run `crew restore`", p.Home.BoardFile(), -p.backlog.Events)
	case err != nil || p.backlog.Empty():
		return err
	}
	before := p.backlog
	f := finding("backlog", "write them out", "%d events and %d messages are committed, but not written out", before.Events, len(before.Mail))
	if p.Check {
		p.couldRepair(f)
		return nil
	}
	if err := p.board.Publish(); err != nil {
		return err
	}
	switch p.backlog, err = p.board.Backlog(time.Minute); {
	case err == nil && p.backlog.Events > 0:
		return fmt.Errorf("%s cannot be written to; check its permissions and the disk", p.Home.LedgerFile())
	case err == nil && (before.Events > 0 || len(p.backlog.Mail) < len(before.Mail)):
		p.repairs = append(p.repairs, f)
	}
	return err
}

func (p *pass) rotateLedger() error {
	if size(p.Home.LedgerFile()) <= maxLedger {
		return nil
	}
	return p.board.RotateLedger()
}

func (p *pass) checkWAL() error {
	path := p.Home.BoardFile() + "-wal"
	grown := size(path)
	if grown <= maxWAL {
		return nil
	}
	f := finding("wal", "checkpoint it", "%s has grown to %d MiB", path, grown>>20)
	if p.Check {
		p.couldRepair(f)
		return nil
	}
	emptied, err := p.board.Checkpoint()
	if emptied {
		p.repairs = append(p.repairs, f)
	} else if p.confirmed(f.Key, "reader", grace) {
		f.Fix = "end the program that keeps a read open on the board, such as an sqlite3 shell or a listing in a pager"
		p.found(f)
	}
	return err
}

func (p *pass) checkLedger() error {
	if p.Check && !p.backlog.Empty() { // Verify would write it out
		return nil
	}
	_, findings, err := p.board.Verify(0)
	p.found(findings...)
	return err
}

func (p *pass) checkRows() error {
	findings, err := p.board.Audit()
	for _, f := range findings {
		f.Key = "audit"
		p.found(f)
	}
	return err
}

// backUp lets no doubtful board push a good backup out, and no backup fill the disk.
func (p *pass) backUp() error {
	free, err := freeSpace(p.Home)
	switch need := 2 * size(p.Home.BoardFile()); {
	case err != nil || len(p.memory.Checks["audit"].Findings) > 0:
	case free < need:
		p.found(finding("backup", "free some space", "the board is not backed up: that takes %d MiB free, and there are %d", need>>20, free>>20))
	default:
		_, err = p.board.Backup(p.now, keepBackups)
	}
	return err
}
