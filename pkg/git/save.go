package git

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// rebaseDirs are where git keeps the state of a rebase, one for each of its two methods.
var rebaseDirs = []string{"rebase-merge", "rebase-apply"}

// Saved is a checkout's work as a commit.
type Saved struct {
	Commit, Tree string
	// Changed means that Tree differs from where the work left the branch.
	Changed bool
}

// Save commits every file that is not ignored, whatever state the run left git in, and leaves the
// checkout clean and on a branch. It makes no commit if nothing changed, and each commit that it
// returns keeps a ref of its own. Nothing else may be running in the checkout. After a crash it
// may be called again.
//
// Conflict markers are saved like any other text. Commits that a rebase had not yet replayed, or
// that a detached HEAD had left behind on the branch, are merged in; where they disagree with the
// files, the files win.
func (c Checkout) Save(r Repo, author, message string) (saved Saved, err error) {
	err = c.inside(func(root *os.Root) (err error) {
		s := saver{git: c.git().as(author), root: root, message: message}
		saved, err = s.save(r)
		return err
	})
	if err != nil {
		return Saved{}, fmt.Errorf("save the work in %s: %w; the files are still there", c.Dir, err)
	}
	return saved, nil
}

type saver struct {
	git     command
	root    *os.Root
	message string
	// head and tree follow HEAD as commits are made.
	head, tree string
}

func (s *saver) save(r Repo) (Saved, error) {
	origin, err := s.prepare(r)
	if err != nil {
		return Saved{}, err
	}
	if err := s.commit(); err != nil {
		return Saved{}, err
	}
	if err := s.rejoin(r); err != nil {
		return Saved{}, err
	}
	if err := s.git.run("update-ref", "refs/nightcrew/saved/"+s.head, s.head); err != nil {
		return Saved{}, err
	}
	// Only now is the state that names the commits to rejoin no longer needed.
	if err := s.forget(append(rebaseDirs, "MERGE_AUTOSTASH", "REBASE_HEAD", "BISECT_START", "BISECT_LOG")...); err != nil {
		return Saved{}, err
	}
	changed, err := s.changedSince(origin)
	return Saved{s.head, s.tree, changed}, err
}

// prepare returns the branch as origin has it, or "" if the agent removed that ref.
func (s *saver) prepare(r Repo) (origin string, err error) {
	if err := unlock(s.root); err != nil {
		return "", err
	}
	if origin, err = s.git.resolve(r.origin()); err != nil {
		return "", err
	}
	if s.head, err = s.git.resolve("HEAD"); err != nil {
		return "", err
	}
	if s.head == "" { // after `git checkout --orphan`, or a new `git init`
		if s.head = origin; origin == "" {
			if s.head, err = s.git.emptyRoot(); err != nil {
				return "", err
			}
		}
		if err := s.git.run("update-ref", "HEAD", s.head); err != nil {
			return "", err
		}
	}
	vendored, err := s.git.vendored(cmp.Or(origin, s.head))
	if err != nil {
		return "", err
	}
	return origin, exclude(s.root, vendored)
}

// commit records the files on HEAD, and so concludes a merge or a cherry-pick.
func (s *saver) commit() (err error) {
	if s.tree, err = s.stage(); err != nil {
		return err
	}
	parents := []string{s.head}
	for _, other := range strings.Fields(readState(s.root, "MERGE_HEAD")) {
		merged, err := s.git.isAncestor(other, s.head) // by a Save that crashed
		if err != nil {
			return err
		}
		if !merged {
			parents = append(parents, other)
		}
	}
	committed, err := s.git.text("rev-parse", s.head+"^{tree}")
	if err != nil {
		return err
	}
	if s.tree != committed || len(parents) > 1 {
		if s.head, err = s.git.commit(s.tree, s.message, parents...); err != nil {
			return err
		}
		if err := s.git.run("update-ref", "-m", "nightcrew: save", "HEAD", s.head); err != nil {
			return err
		}
	}
	return s.forget("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer")
}

// rejoin merges the work that HEAD does not lead to, and puts a detached HEAD back on its branch.
func (s *saver) rejoin(r Repo) error {
	current, err := s.git.branch()
	if err != nil {
		return err
	}
	branch := r.ref()
	var aside []string
	for _, dir := range rebaseDirs {
		aside = append(aside, readState(s.root, dir+"/orig-head"), readState(s.root, dir+"/autostash"))
		if name := readState(s.root, dir+"/head-name"); strings.HasPrefix(name, heads) {
			branch = name
		}
	}
	aside = append(aside, readState(s.root, "MERGE_AUTOSTASH"))
	if current == "" {
		aside = append(aside, branch)
	}
	for _, name := range aside {
		if err := s.absorb(name); err != nil {
			return err
		}
	}
	if current != "" {
		return nil
	}
	if err := s.git.run("update-ref", "-m", "nightcrew: save", branch, s.head); err != nil {
		return err
	}
	return s.git.run("symbolic-ref", "HEAD", branch)
}

// absorb merges the commit of that name, if there is one.
func (s *saver) absorb(name string) error {
	if name == "" {
		return nil
	}
	other, err := s.git.resolve(name)
	if other == "" {
		return err
	}
	// What "ours" cannot settle, such as an edit to a deleted file, is committed as git leaves it.
	if _, err := s.git.tryMerge(other, "--no-commit", "--strategy-option=ours", "--allow-unrelated-histories"); err != nil {
		return err
	}
	if s.head, err = s.git.commitOf("HEAD"); err != nil { // it may have been a fast-forward
		return err
	}
	return s.commit()
}

// changedSince counts work that shares no history with origin as changed.
func (s *saver) changedSince(origin string) (bool, error) {
	if origin == "" {
		return true, nil
	}
	base, related, err := s.git.ask("merge-base", origin, s.head)
	if !related {
		return true, err
	}
	tree, err := s.git.text("rev-parse", base+"^{tree}")
	return tree != s.tree, err
}

func (s *saver) forget(states ...string) error {
	for _, name := range states {
		if err := s.root.RemoveAll(".git/" + name); err != nil {
			return err
		}
	}
	return nil
}

// readState returns a small file in .git, or "" if there is none. A pipe would block the reader.
func readState(root *os.Root, name string) string {
	name = ".git/" + name
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > fileLimit {
		return ""
	}
	data, _ := root.ReadFile(name) // git cannot use a file that is unreadable either
	return strings.TrimSpace(string(data))
}
