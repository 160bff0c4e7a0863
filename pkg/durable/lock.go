package durable

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

// A Lock is a held flock. It is close-on-exec, and the kernel frees it when its holder dies.
type Lock struct{ f *flock.Flock }

// ErrLocked means that a live process holds the lock.
var ErrLocked = errors.New("locked by another process")

// Acquire waits for the lock at path for as long as it takes.
func Acquire(path string) (Lock, error) {
	f := flock.New(path)
	if err := f.Lock(); err != nil {
		return Lock{}, fmt.Errorf("lock %s: %w", path, err)
	}
	return Lock{f}, nil
}

// Share waits for the lock at path in a way that any number of processes can hold at once. While
// one does, Acquire waits and Try fails.
func Share(path string) (Lock, error) {
	f := flock.New(path)
	if err := f.RLock(); err != nil {
		return Lock{}, fmt.Errorf("lock %s: %w", path, err)
	}
	return Lock{f}, nil
}

// Try takes the lock at path, or returns ErrLocked once patience has run out. Zero tries once.
func Try(path string, patience time.Duration) (Lock, error) {
	f := flock.New(path)
	ok, err := f.TryLock()
	if !ok && err == nil && patience > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		ok, err = f.TryLockContext(ctx, 2*time.Millisecond)
	}
	if ok {
		return Lock{f}, nil
	}
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		err = ErrLocked
	}
	return Lock{}, fmt.Errorf("lock %s: %w", path, err)
}

// Held reports whether a live process holds the lock at path. It takes a free one for a moment,
// so whoever wants that lock needs a little patience.
func Held(path string) (bool, error) {
	lock, err := Try(path, 0)
	lock.Release()
	if errors.Is(err, ErrLocked) {
		return true, nil
	}
	return false, err
}

// Release frees the lock. It may be called more than once.
func (l Lock) Release() {
	if l.f != nil {
		_ = l.f.Unlock() // fails only on a bad descriptor, which holds no lock
	}
}
