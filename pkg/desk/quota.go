package desk

import (
	"errors"
	"fmt"
	"os"
)

// A run may use a verb maxUses times, and maxTold times one that adds to what others must read.
const maxUses, maxTold = 1000, 100

// spend counts one use of a verb, so that an agent caught in a loop floods neither the ledger nor
// a mailbox. The count is the size of a file in the run's folder, which goes when that does.
// The caller holds the board's lock.
func (d *Desk) spend(verb string) error {
	if d.IsOwner() {
		return nil
	}
	limit := int64(maxUses)
	if verb == "send" || verb == "remember" || verb == "forget" {
		limit = maxTold
	}
	f, err := os.OpenFile(d.Home.RunFile(d.Run.ID, ".used-"+verb), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.Size() >= limit:
		err = fmt.Errorf("one run may %s at most %d times; say what is left in your verdict", verb, limit)
	default:
		err = f.Truncate(info.Size() + 1)
	}
	return errors.Join(err, f.Close())
}
