package git

import (
	"fmt"
	"os"
	"syscall"
)

// Each landing leaves a pack, and every clone copies them all. These many are worth rolling up.
const manyPacks, manyLoose = 16, 256

// Pack rolls the repository's small packs and loose objects into larger packs, so that clones do
// not slow down with each landing. Unlike `git gc` it drops no object, and leaves large packs alone.
// It does nothing while a clone is copying those files.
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
