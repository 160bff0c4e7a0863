package durable

import (
	"fmt"

	"github.com/gofrs/flock"
)

// Share waits for the lock at path in a way that any number of processes can hold at once. While
// one does, Acquire waits and Try fails.
func Share(path string) (Lock, error) {
	f := flock.New(path)
	if err := f.RLock(); err != nil {
		return Lock{}, fmt.Errorf("lock %s: %w", path, err)
	}
	return Lock{f}, nil
}
