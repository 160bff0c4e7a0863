package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"nightcrew/pkg/durable"
)

// The variables that a loop's scripts and its model get.
const (
	NameVar  = "CREW_LOOP"
	DirVar   = "CREW_LOOP_DIR"
	StateVar = "CREW_STATE"
	OnceVar  = "CREW_ONCE"
)

// A state folder is copied for every run, so it is bounded.
const (
	maxStateBytes = 32 << 20
	maxStateFiles = 2000
)

// A State is the folder of all that one loop remembers.
type State string

// Kept is the state as the last good firing left it.
func (s State) Kept() string { return filepath.Join(string(s), "kept") }

// Once holds the records of Once, which no failure takes back.
func (s State) Once() string { return filepath.Join(string(s), "once") }

// Output is the file with what the precheck last printed for real.
func (s State) Output() string { return filepath.Join(string(s), "output") }

// Of is a run's own copy of the state.
func (s State) Of(run int64) string { return filepath.Join(string(s), strconv.FormatInt(run, 10)) }

// Settle puts the copy that the record names in place, and removes those of the other runs up to
// the caller's, but for the draft. It may be cut short and repeated, also while a later run begins.
func (s State) Settle(r Record, caller int64) error {
	if err := errors.Join(os.MkdirAll(s.Once(), 0o700), os.MkdirAll(s.Kept(), 0o700)); err != nil {
		return err
	}
	lock, err := durable.Acquire(filepath.Join(string(s), "lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	entries, err := os.ReadDir(string(s))
	for _, e := range entries {
		switch run, other := strconv.ParseInt(e.Name(), 10, 64); {
		case other != nil || err != nil:
		case run == r.Kept:
			if err = durable.RemoveTree(s.Kept()); err == nil {
				err = os.Rename(s.Of(run), s.Kept())
			}
		case run != r.Draft && run <= caller:
			err = durable.RemoveTree(s.Of(run))
		}
	}
	return err
}

// Seal makes a run's copy durable, so that a record may name it.
func (s State) Seal(run int64) error {
	var size, files int64
	err := filepath.WalkDir(s.Of(run), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() && !d.Type().IsRegular() {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		if size, files = size+info.Size(), files+1; size > maxStateBytes || files > maxStateFiles {
			return fmt.Errorf("$%s holds over 32 MiB or %d files; keep only a cursor there", StateVar, maxStateFiles)
		}
		return durable.SyncDir(path) // which syncs a file as well
	})
	return errors.Join(err, durable.SyncDir(string(s)))
}
