package board

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/ledger"
	"nightcrew/pkg/mail"
)

func (b *Board) ledger() ledger.Ledger { return ledger.Ledger(b.home.LedgerFile()) }

// publish brings the ledger and the Maildirs up to the board. It only warns when it cannot:
// the change is committed, a caller that saw an error would repeat it, and the next writer tries again.
func (b *Board) publish(tx *Tx, end ledger.End) {
	var err error
	if tx.seq > end.Seq {
		err = b.ledger().Append(end, each(b, column[[]byte], "SELECT line FROM event WHERE seq > ? ORDER BY seq", end.Seq))
	}
	if err = errors.Join(err, b.emptyOutbox(tx.queued)); err != nil {
		cli.Warn(filepath.Base(os.Args[0]), fmt.Errorf("the change is on the board, but the next command must finish writing it out: %w", err))
	}
}

// Publish finishes whatever writing a crash left undone.
func (b *Board) Publish() error { return b.Update("", func(*Tx) error { return nil }) }

// Posting is mail that is committed but not yet in its Maildir, or not yet marked there (Raw is nil).
type Posting struct {
	id       int64
	Box, Key string
	Raw      []byte
}

// Outbox lists the postings in order.
func (b *Board) Outbox() ([]Posting, error) {
	return Collect(each(b, func(p *Posting) []any { return []any{&p.id, &p.Box, &p.Key, &p.Raw} },
		"SELECT id, box, key, raw FROM outbox ORDER BY id"))
}

func (b *Board) emptyOutbox(fresh map[string]bool) error {
	postings, err := b.Outbox()
	if err != nil || len(postings) == 0 {
		return err
	}
	var failed error
	err = b.transact("BEGIN IMMEDIATE", func() error {
		for _, p := range postings {
			if err := p.carryOut(mail.Box(b.home.Mailbox(p.Box)), fresh[p.Key]); err != nil {
				failed = err // one broken mailbox must not hold up the others
			} else if err := b.exec("DELETE FROM outbox WHERE id = ?", p.id); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(failed, err)
}

func (p Posting) carryOut(box mail.Box, fresh bool) error {
	if p.Raw == nil {
		return box.MarkRead(p.Key)
	}
	if !fresh { // its writer may have died after delivering it
		if has, err := box.Has(p.Key); has || err != nil {
			return err
		}
	}
	return box.Put(p.Key, p.Raw)
}
