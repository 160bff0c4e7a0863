package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"nightcrew/pkg/durable"
)

// Clone makes the checkout, on r's branch. It appears whole or not at all, and never replaces a
// folder that holds anything.
func (c Checkout) Clone(r Repo) error {
	dir := absolute(c.Dir)
	parent := filepath.Dir(dir)
	draft := Checkout{Dir: filepath.Join(parent, "."+filepath.Base(dir)+".clone")}
	err := os.MkdirAll(parent, 0o700)
	copied := false // copying is fastest, but not safe beside Pack, and fails when the owner's git removes a file
	r.ifLocked(syscall.LOCK_SH, func() { copied = err == nil && draft.clone(r, "--no-hardlinks") == nil })
	if err == nil && !copied {
		if _, err := r.Tip(); err != nil { // starts an empty repository, or says what is wrong with this one
			return errors.Join(err, durable.RemoveTree(draft.Dir))
		}
		err = draft.clone(r, "--no-local")
	}
	if err == nil {
		err = syscall.Rename(draft.Dir, dir) // unlike os.Rename, it replaces an empty folder
	}
	if err != nil {
		return fmt.Errorf("clone %s into %s: %w", r.Dir, c.Dir, errors.Join(err, durable.RemoveTree(draft.Dir)))
	}
	return durable.SyncDir(parent)
}

func (c Checkout) clone(r Repo, how string) error {
	if err := durable.RemoveTree(c.Dir); err != nil {
		return err
	}
	// The settings are for the agent's own git: Save relies on the commits that it made.
	err := isolated(filepath.Dir(c.Dir)).run("clone", "--quiet", how, "--dissociate", "--template=",
		"--config=core.fsync=committed,reference", "--config=gc.auto=0", "--config=maintenance.auto=false",
		"--branch="+r.Branch, "--", absolute(r.Dir), c.Dir)
	if err != nil {
		return err
	}
	return c.inside(func(root *os.Root) error { return exclude(root, nil) })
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

// Each landing leaves a pack, and every clone copies them all. These many are worth rolling up.
const manyPacks, manyLoose = 16, 256

// Pack rolls the repository's small packs and loose objects into larger packs, so that clones do
// not slow down with each landing. Unlike `git gc` it drops no object, and leaves large packs alone.
// It does nothing while a clone is copying those files, nor in a partial clone, where git cannot.
func (r Repo) Pack() error {
	g := r.git()
	counts, err := g.text("count-objects", "--verbose")
	if err != nil {
		return err
	}
	var loose, packs, other int
	if _, err := fmt.Sscanf(counts, "count: %d\nsize: %d\nin-pack: %d\npacks: %d", &loose, &other, &other, &packs); err != nil {
		return fmt.Errorf("git count-objects in %s: cannot read its output %q", r.Dir, counts)
	}
	if packs < manyPacks && loose < manyLoose {
		return nil
	}
	if _, partial, err := g.ask("config", "--get-regexp", `^remote\..*\.promisor$`); partial || err != nil {
		return err
	}
	r.ifLocked(syscall.LOCK_EX, func() { err = g.run("repack", "--quiet", "-d", "--geometric=2", "--no-write-bitmap-index") })
	return err
}

// ifLocked runs do under a lock on the repository's folder, if that is to be had at once, and
// reports whether it did. It never waits, because any agent can take that lock.
func (r Repo) ifLocked(how int, do func()) bool {
	dir, err := os.Open(r.Dir)
	if err != nil {
		return false
	}
	defer dir.Close()
	if syscall.Flock(int(dir.Fd()), how|syscall.LOCK_NB) != nil {
		return false
	}
	do()
	return true
}
