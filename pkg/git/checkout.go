package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Checkout is a private clone. Commands in it have a clean environment, and run no hook, monitor,
// external diff or signer.
type Checkout struct {
	Dir string
	// Wrap confines a command, for an agent can still name filters and merge drivers in the
	// clone's configuration. It must pass the environment and the standard streams on. Nil
	// confines nothing.
	Wrap func(argv []string) []string
}

func (c Checkout) gitDir() string { return filepath.Join(absolute(c.Dir), ".git") }

// git names both folders, so that neither core.worktree nor a missing .git leads elsewhere.
func (c Checkout) git() command {
	g := isolated(c.Dir)
	g.options = []string{"--git-dir=" + c.gitDir(), "--work-tree=" + absolute(c.Dir)}
	g.wrap = c.Wrap
	return g
}

// inside gives f the checkout's files. This process is not confined by Wrap, so it must not
// follow an agent's links out of the checkout.
func (c Checkout) inside(f func(*os.Root) error) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return f(root)
}

// Exists reports whether the folder holds anything. One that has lost its .git still holds work.
func (c Checkout) Exists() bool {
	entries, err := os.ReadDir(c.Dir)
	return len(entries) > 0 || errors.Is(err, fs.ErrPermission)
}

// Tree returns the tree of the commit that is checked out.
func (c Checkout) Tree() (string, error) { return c.git().text("rev-parse", "--verify", "HEAD^{tree}") }

// untouched vouches that only git has written to the checkout. Git would otherwise read again each
// file that is no older than the index, which in a fresh clone takes as long as the clone did.
func (c Checkout) untouched() command {
	soon := time.Now().Add(2 * time.Second)
	_ = os.Chtimes(filepath.Join(c.gitDir(), "index"), soon, soon) // it only saves time
	return c.git()
}

// Reset checks out commit and removes every other file, the ignored ones too. Nothing else may be
// running in the checkout.
func (c Checkout) Reset(commit string) error {
	g := c.git()
	commit, err := g.commitOf(commit)
	if err != nil {
		return err
	}
	reset := func() error {
		if err := g.run("reset", "--quiet", "--hard", commit); err != nil {
			return err
		}
		return g.run("clean", "--quiet", "-ffdx")
	}
	if reset() == nil {
		return nil
	}
	if err := errors.Join(c.inside(unlock), c.inside(makeWritable)); err != nil {
		return fmt.Errorf("reset %s: %w", c.Dir, err)
	}
	return reset()
}

// unlock removes the locks of a git that was killed.
func unlock(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".git", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git/objects":
			return fs.SkipDir
		case !d.IsDir() && strings.HasSuffix(name, ".lock"):
			return root.Remove(name)
		}
		return nil
	})
}

// makeWritable opens up the read-only folders that tools such as Go's module cache leave.
func makeWritable(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return err
		}
		return root.Chmod(name, 0o755)
	})
}
