package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// ErrMoved means that the branch is no longer where the merge was made from.
var ErrMoved = errors.New("the branch has moved")

var errHalfLanded = errors.New("the landing is half written, and could not be undone")

// Ready changes nothing, and tells whether Advance would work. It returns ErrMoved if the branch
// is not at old, and an *Overlap if something of the owner's is in the way. Fetch next first.
func (r Repo) Ready(old, next string) error {
	_, err := r.ready(old, next)
	return err
}

func (r Repo) ready(old, next string) (site, error) {
	if err := r.stillAt(old); err != nil {
		return site{}, err
	}
	if forward, err := r.git().isAncestor(old, next); !forward {
		return site{}, cmp.Or(err, fmt.Errorf("advance %s in %s: %.12s does not descend from %.12s", r.Branch, r.Dir, next, old))
	}
	s, err := r.site()
	if err == nil {
		err = s.busy()
	}
	if err == nil && s.checkedOut {
		err = s.overlap(old, next)
	}
	return s, err
}

func (r Repo) stillAt(old string) error {
	tip, err := r.git().commitOf(r.ref())
	if err == nil && tip != old {
		return fmt.Errorf("%s in %s is at %.12s, not %.12s: %w", r.Branch, r.Dir, tip, old, ErrMoved)
	}
	return err
}

// Advance fast-forwards the branch from old to next. Where the branch is checked out its files
// follow, and the owner's uncommitted edits to other files stay as they are; otherwise only the
// ref moves. After ErrMoved or an *Overlap nothing was touched; after another error, call Recover.
func (r Repo) Advance(old, next string) error {
	s, err := r.ready(old, next)
	if err != nil {
		return err
	}
	if s.checkedOut {
		err = s.fastForward(old, next)
	} else {
		err = s.git.run("update-ref", "-m", "nightcrew: land", r.ref(), next, old)
	}
	if err == nil || errors.Is(err, errHalfLanded) || wasKilled(err) { // its locks and its move must not pass for the owner's
		return err
	}
	// The owner may have come between the check and the move.
	why := r.Ready(old, next)
	if _, inTheWay := errors.AsType[*Overlap](why); inTheWay || errors.Is(why, ErrMoved) {
		return why
	}
	return fmt.Errorf("advance %s: %w", r.Branch, err)
}

func (s site) fastForward(old, next string) error {
	// A merge moves whatever is checked out, and looking for overlap may have taken seconds.
	head, err := s.git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil || head != old+"\n"+s.ref {
		return cmp.Or(err, fmt.Errorf("HEAD in %s changed during the landing: %w", s.dir, ErrMoved))
	}
	err = s.git.merge(next, "--ff-only", "--no-overwrite-ignore")
	if err == nil || strings.Contains(err.Error(), "Aborting") || strings.Contains(err.Error(), "index.lock") {
		return err // done, or refused before any write
	}
	// After a full disk or a failed filter, what git wrote must not pass for the owner's edits.
	tip, failed := s.git.resolve(s.ref)
	if tip == old {
		failed = s.undo(old, next)
	}
	if failed != nil {
		return fmt.Errorf("%w; %w: %w", err, errHalfLanded, failed)
	}
	return err
}
