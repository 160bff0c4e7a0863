package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A site is where a landing happens: the work tree that has the branch checked out or is
// rebasing it, or else the repository alone.
type site struct {
	git                    command
	dir, gitDir, commonDir string
	ref                    string
	checkedOut, rebasing   bool
}

func (r Repo) site() (site, error) {
	own, err := siteAt(r.Dir, r.ref())
	if err != nil || own.checkedOut || own.rebasing {
		return own, err
	}
	worktrees, err := own.git.text("worktree", "list", "--porcelain")
	if err != nil {
		return own, err
	}
	for record := range strings.SplitSeq(worktrees, "\n\n") {
		dir, facts, _ := strings.Cut(strings.TrimPrefix(record, "worktree ")+"\n", "\nHEAD ")
		mayHold := strings.Contains(facts, "\nbranch "+r.ref()+"\n") || strings.Contains(facts, "\ndetached\n")
		if !mayHold || !exists(filepath.Join(dir, ".git")) { // git still lists a deleted one
			continue
		}
		if other, err := siteAt(dir, r.ref()); err != nil || other.checkedOut || other.rebasing {
			return other, err
		}
	}
	return own, nil
}

func siteAt(dir, ref string) (site, error) {
	s := site{git: atTop(dir), dir: dir, ref: ref}
	out, err := s.git.text("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--is-inside-work-tree")
	if err != nil {
		return s, err
	}
	facts := strings.Split(out, "\n")
	if len(facts) != 3 {
		return s, fmt.Errorf("find the repository of %q: its path has a line break; rename the folder", dir)
	}
	s.gitDir, s.commonDir = facts[0], facts[1]
	head, err := s.git.branch()
	s.checkedOut = head == ref && facts[2] == "true"
	for _, state := range rebaseDirs {
		name, _ := os.ReadFile(filepath.Join(s.gitDir, state, "head-name")) // none: no rebase
		s.rebasing = s.rebasing || strings.TrimSpace(string(name)) == ref
	}
	return s, err
}

// locks lists the lock files that moving the branch needs, and so may leave behind.
func (s site) locks() []string {
	locks := []string{
		filepath.Join(s.commonDir, s.ref+".lock"),
		filepath.Join(s.commonDir, "reftable", "tables.list.lock"),
	}
	if s.checkedOut {
		locks = append(locks, s.state("index.lock"), s.state("HEAD.lock"), s.state("ORIG_HEAD.lock"))
	}
	return locks
}

func (s site) state(name string) string { return filepath.Join(s.gitDir, name) }

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

// busy returns an *Overlap if the owner's git is in the middle of something here.
func (s site) busy() error {
	unfinished := func(operation string) error {
		return &Overlap{Dir: s.dir, Why: fmt.Sprintf("a %s is in progress on %s; finish or abort it",
			operation, strings.TrimPrefix(s.ref, heads))}
	}
	if s.rebasing {
		return unfinished("rebase")
	}
	for _, state := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"}, {"rebase-apply", "`git am`"},
	} {
		if s.checkedOut && exists(s.state(state[0])) {
			return unfinished(state[1])
		}
	}
	for _, lock := range s.locks() {
		if exists(lock) {
			return &Overlap{Dir: s.dir, Why: "another git holds " + lock + "; wait for it, or remove that file if no git is running"}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
