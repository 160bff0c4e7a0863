package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"nightcrew/pkg/durable"
)

// Follow fast-forwards the branch to its upstream, if it has one, and never over a person's edits.
func (r Repo) Follow() error {
	remote, behind, err := r.Behind()
	if err != nil || behind == 0 {
		return err
	}
	old, err := r.git().commitOf(r.ref())
	next, unknown := r.git().commitOf(r.Branch + "@{upstream}")
	if err = cmp.Or(err, unknown); err == nil {
		err = r.Advance(old, next)
	}
	if err != nil {
		return fmt.Errorf("%s is %d commits behind %s: %w", r.Branch, behind, remote, err)
	}
	return nil
}

// Copy clones the branch into dir, which then shares no file with r and has no way back to it.
// It carries over the lock files that would keep a landing waiting.
func (r Repo) Copy(dir string) error {
	s, err := r.site()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		clone := func(how string) {
			err = r.git().run("clone", "--quiet", how, "--origin=origin", "--branch="+r.Branch, "--", r.Dir, dir)
		}
		if !r.ifLocked(syscall.LOCK_SH, func() { clone("--no-hardlinks") }) { // Pack is replacing the files that it would copy
			clone("--no-local")
		}
	}
	if err == nil {
		err = atTop(dir).run("remote", "remove", "origin")
	}
	for _, lock := range s.locks() {
		base := s.gitDir
		if filepath.Dir(lock) != base {
			base = s.commonDir
		}
		name, outside := filepath.Rel(base, lock)
		if err = cmp.Or(err, outside); err == nil {
			err = durable.Copy(lock, filepath.Join(dir, ".git", name), 1)
		}
	}
	return err
}
