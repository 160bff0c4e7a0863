// Package durable publishes files whole and takes kernel locks. It needs a local file system.
package durable

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Write replaces path with data: temporary file, sync, rename, sync of the folder.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteVia(filepath.Dir(path), path, data, perm)
}

// WriteVia is Write with the temporary file in tmp, which must be on the same file system.
func WriteVia(tmp, path string, data []byte, perm fs.FileMode) error {
	if err := renameio.WriteFile(path, data, perm, renameio.WithTempDir(tmp)); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return SyncDir(filepath.Dir(path)) // renameio syncs the file but not its name
}

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// RemoveTree deletes a folder, also where a tool such as Go's module cache made parts read-only.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // the second RemoveAll reports what this could not open up
		}
		return nil
	})
	return os.RemoveAll(dir)
}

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

// Release frees the lock. It may be called more than once.
func (l Lock) Release() {
	if l.f != nil {
		_ = l.f.Unlock() // fails only on a bad descriptor, which holds no lock
	}
}
