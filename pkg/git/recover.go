package git

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nightcrew/pkg/durable"
)

// Recover cleans up after an Advance that was killed, so that it can be tried again. It removes
// the locks that date from between began and ended, and if the branch is still at old, it puts
// back the files that were already written. A file that holds anything but next's content, whole
// or cut short, is the owner's later edit and stays. It may be called again.
//
// The times are compared with those of files, so they come from time.Now, not world.Now. An
// *Overlap means that the owner's git is busy, and that Recover must be called again later.
func (r Repo) Recover(old, next string, began, ended time.Time) error {
	s, err := r.site()
	if err != nil {
		return err
	}
	began = began.Add(-time.Second) // a file's time is coarser than the clock's
	// A merge takes the last two only while it tidies up, so nothing waits for them.
	for _, lock := range append(s.locks(), s.state("AUTO_MERGE.lock"), filepath.Join(s.commonDir, "packed-refs.lock")) {
		if info, err := os.Lstat(lock); err == nil && !info.ModTime().Before(began) && !info.ModTime().After(ended) {
			if err := os.Remove(lock); err != nil {
				return fmt.Errorf("clear the lock of a killed landing: %w", err)
			}
		}
	}
	tip, err := s.git.commitOf(r.ref())
	if err != nil || tip != old || !s.checkedOut {
		return err
	}
	if err := s.busy(); err != nil {
		return err
	}
	if err := s.undo(old, next); err != nil {
		return fmt.Errorf("undo the half-made landing in %s: %w", s.dir, err)
	}
	return nil
}

// undo takes the index and the files back to old, wherever they are on their way to next.
func (s site) undo(old, next string) error {
	changes, err := s.git.changes(old, next)
	if err != nil {
		return err
	}
	if changes, err = s.unstage(old, changes); err != nil {
		return err
	}
	edited, err := s.edited()
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return !c.old.absent() && edited[c.path] == "" })
	// All removals come first, since a folder may have replaced a file or a file a folder.
	for _, c := range changes {
		if err := s.removeWritten(c); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if err := s.restore(c); err != nil {
			return err
		}
	}
	return nil
}

// unstage resets the index wherever it holds next's entry. It returns the changes without those
// for which the owner has staged something else.
func (s site) unstage(old string, changes []change) ([]change, error) {
	differing, err := s.git.rawDiff("diff-index", "--cached", old)
	if err != nil {
		return nil, err
	}
	staged := map[string]entry{}
	for _, c := range differing {
		staged[c.path] = c.next
	}
	var ours []change
	var records []byte
	for _, c := range changes {
		if e, isStaged := staged[c.path]; !isStaged {
			ours = append(ours, c)
		} else if e == c.next {
			ours = append(ours, c)
			records = append(records, c.old.record(c.path)...)
		}
	}
	if len(records) == 0 {
		return ours, nil
	}
	return ours, s.git.input(string(records)).run("update-index", "-z", "--index-info")
}

// removeWritten removes the file if it holds the whole or the start of next's content.
func (s site) removeWritten(c change) error {
	if c.next.absent() || c.next.mode == modeGitlink {
		return nil
	}
	if found, ok := s.read(c.path); ok {
		whole, err := s.content(c.path, c.next)
		if err != nil || !bytes.HasPrefix(whole, found) {
			return err
		}
		if err := os.Remove(s.path(c.path)); err != nil {
			return err
		}
	}
	for _, folder := range slices.Backward(parents(c.path)) {
		if s.firstFile(folder) == "" {
			_ = os.Remove(s.path(folder)) // only an empty one goes
		}
	}
	return nil
}

// restore writes old's file if nothing is in its place. Git would write it bit by bit, and after
// a second kill the start of old's content would pass for an edit.
func (s site) restore(c change) error {
	target := s.path(c.path)
	if c.old.absent() || c.old.mode == modeGitlink || exists(target) || s.firstFile(c.path) != "" {
		return nil
	}
	data, err := s.content(c.path, c.old)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	switch c.old.mode {
	case modeSymlink:
		return os.Symlink(string(data), target)
	case modeExecutable:
		return durable.Write(target, data, 0o777)
	}
	return durable.Write(target, data, 0o666)
}

// content returns what git would write at name for e, line endings and filters applied.
func (s site) content(name string, e entry) ([]byte, error) {
	if e.mode == modeSymlink {
		return s.git.bytes("cat-file", "blob", e.object)
	}
	return s.git.bytes("cat-file", "--filters", "--path="+name, e.object)
}

// read returns the content of a file or the target of a link. It follows no link on the way.
func (s site) read(name string) (data []byte, ok bool) {
	info, err := os.Lstat(s.path(name))
	switch {
	case err != nil || s.firstFile(name) != name:
		return nil, false
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(s.path(name))
		return []byte(target), err == nil
	case info.Mode().IsRegular():
		data, err = os.ReadFile(s.path(name))
		return data, err == nil
	}
	return nil, false
}
