package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/fault"
)

const heads = "refs/heads/"

// ErrNoRepo means that a folder lies in no repository.
var ErrNoRepo = errors.New("not a git repository")

// Repo is the owner's repository and the one branch that the crew lands on. Dir is the top of a
// work tree, or a bare repository. Commands in it have this process's environment, but run no
// hook and never prompt.
type Repo struct{ Dir, Branch string }

func (r Repo) git() command { return atTop(r.Dir) }

func (r Repo) ref() string { return heads + r.Branch }

// origin is the branch as a Checkout last saw it.
func (r Repo) origin() string { return "refs/remotes/origin/" + r.Branch }

// Discover returns the work tree that holds dir, with its current branch, which may be unborn.
func Discover(dir string) (Repo, error) {
	g := asOwner(dir)
	top, err := g.text("rev-parse", "--show-toplevel")
	if err != nil {
		return Repo{}, unusable(dir, err, "run `git init` there, or choose a folder inside a work tree")
	}
	ref, err := g.branch()
	if err != nil {
		return Repo{}, err
	}
	if ref == "" {
		return Repo{}, fault.Config("%s: HEAD is detached; switch to the branch that work should land on", top)
	}
	return Repo{top, strings.TrimPrefix(ref, heads)}, nil
}

// unusable explains why git found no repository in dir.
func unusable(dir string, err error, fix string) error {
	if fault.Code(err) == fault.ExitConfig {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fault.Config("%s is not a folder; check the path of the repository", dir)
	}
	if strings.Contains(err.Error(), "not a git repository") {
		return fault.Config("%s is %w; %s", dir, ErrNoRepo, fix)
	}
	return fault.Config("%w; mend the repository so that `git status` works there", err)
}

// Check changes nothing. It passes if the branch exists, or if the repository has no commits at
// all, in which case Tip will make one.
func (r Repo) Check() error {
	g := r.git()
	if g.run("show-ref", "--verify", "--quiet", r.ref()) == nil { // the usual case, before every run
		return nil
	}
	// In this order, a first commit made by Tip meanwhile cannot pass for another branch's.
	anyCommit, err := g.text("rev-list", "--max-count=1", "--all")
	if err != nil {
		return unusable(r.Dir, err, "run `git init` there, or name the top folder of a repository")
	}
	if _, valid, err := g.ask("check-ref-format", r.ref()); !valid {
		return cmp.Or(err, fault.Config("%s: %q is not a valid branch name; correct the project's branch", r.Dir, r.Branch))
	}
	tip, err := g.resolve(r.ref())
	if err == nil && tip == "" && anyCommit != "" {
		return fault.Config("%s has no branch %q; create it, or correct the project's branch", r.Dir, r.Branch)
	}
	return err
}

// Tip returns the branch's commit. A repository with no commits at all is given an empty one, so
// that there is something to clone; its index and its files stay as they are.
func (r Repo) Tip() (string, error) {
	g := r.git()
	if tip, err := g.commitOf(r.ref()); err == nil {
		return tip, nil
	}
	if err := r.Check(); err != nil {
		return "", err
	}
	failed := r.start()
	tip, err := g.commitOf(r.ref()) // whoever won the race
	if err != nil {
		return "", fmt.Errorf("start branch %s: %w", r.Branch, cmp.Or(failed, err))
	}
	return tip, nil
}

// start creates the branch, and fails if it exists.
func (r Repo) start() error {
	g := r.git().with("core.filesRefLockTimeout=5000")
	root, err := g.emptyRoot()
	if err != nil {
		return err
	}
	return g.run("update-ref", "-m", "nightcrew: start", r.ref(), root, "")
}

// Contains reports whether commit is the tip or one of its ancestors. An unknown one is not.
func (r Repo) Contains(commit string) (bool, error) {
	g := r.git()
	commit, err := g.resolve(commit)
	if commit == "" {
		return false, err
	}
	return g.isAncestor(commit, r.ref())
}

// Precedes reports whether old is next or one of its ancestors.
func (r Repo) Precedes(old, next string) (bool, error) { return r.git().isAncestor(old, next) }

// Landed returns the whole id of a commit that is on the branch. "" names the tip.
func (r Repo) Landed(name string) (string, error) {
	g := r.git()
	commit, err := g.resolve(cmp.Or(name, r.ref()))
	on := false
	if commit != "" {
		on, err = g.isAncestor(commit, r.ref())
	}
	if err == nil && !on {
		err = fault.Usage("%q is not a commit on %s in %s; name one that has landed", cmp.Or(name, r.Branch), r.Branch, r.Dir)
	}
	return commit, err
}

// Fetch copies commit's objects from a checkout, and leaves no ref to them.
func (r Repo) Fetch(from Checkout, commit string) error { return r.git().take(from, commit) }

// Dirty reports whether the owner's work tree has files that differ from its commit, or are in none.
func (r Repo) Dirty() (bool, error) {
	status, err := r.git().text("status", "--porcelain")
	return status != "", err
}
