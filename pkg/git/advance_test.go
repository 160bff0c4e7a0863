package git

import (
	"errors"
	"path/filepath"
	"testing"
)

// pending makes a project and a commit that is ready to land in it, on the branch "next".
func pending(t *testing.T, before, change string) (r Repo, old, next string) {
	t.Helper()
	r = project(t, before)
	ids := sh(t, r.Dir, "git checkout -qb next\n"+change+commitAll+"git checkout -q main; git rev-parse main next")
	return r, ids[:40], ids[41:]
}

// inventory describes every file and the index.
const inventory = `find . -name .git -prune -o -type f -exec cksum {} + | sort; cksum .git/index; git rev-parse main`

func waits(t *testing.T, err error) *Overlap {
	t.Helper()
	overlap, is := errors.AsType[*Overlap](err)
	if !is {
		t.Fatalf("got %v, want an *Overlap", err)
	}
	return overlap
}

func TestAdvanceKeepsTheOwnersOtherEdits(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, "echo c >c; echo d >d; echo f >file; mkdir dir; echo x >dir/x",
		"echo landed >a; rm -r file dir; mkdir file; echo y >file/y; echo z >dir")
	sh(t, r.Dir, `echo staged >b; git add b; echo unstaged >>b; echo edit >c; rm d; echo secret >.env; echo new >new
		touch -t 200101010000 a
		git config merge.autoStash true; git config merge.ff false; git config merge.verifySignatures true
		git config branch.main.mergeOptions '--squash --no-commit'`+hooks)
	before := sh(t, r.Dir, inventory)
	ok(t, r.Ready(old, next))
	prints(t, r.Dir, inventory, before)
	ok(t, r.Advance(old, next))
	prints(t, r.Dir, "test ! -e ../ran; git rev-parse main; cat a b c .env; git show :b; git stash list; git status --porcelain",
		next+"\nlanded\nstaged\nunstaged\nedit\nsecret\nstaged\nMM b\n M c\n D d\n?? new")
}

func TestAdvanceWaitsForOverlap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ change, owner, path string }{
		"unstaged edit":             {"echo 1 >a", "echo mine >a; echo mine >b", "a"},
		"staged edit":               {"echo 1 >a", "echo mine >a; git add a; echo a >a", "a"},
		"deletion":                  {"echo 1 >a", "rm a", "a"},
		"edit of a renamed file":    {"mv a c", "echo mine >a", "a"},
		"edit hidden from status":   {"echo 1 >a", "git update-index --skip-worktree a; echo mine >a", "a"},
		"untracked file":            {"echo 1 >'n é'", "echo mine >'n é'", "n é"},
		"ignored file":              {"echo 1 >.env; git add -f .env", "echo secret >.env", ".env"},
		"ignored file for a folder": {"mkdir .env; echo 1 >.env/x; git add -f .env", "echo secret >.env", ".env"},
		"ignored file in a folder":  {"rm -r dir; echo 1 >dir", "echo secret >dir/.env", "dir/.env"},
		"link for a folder":         {"mkdir n; echo 1 >n/y", "ln -s dir n", "n"},
		"conflicted stash":          {"echo 1 >a", `printf "100644 $(git rev-parse :b) 2\tc\n" | git update-index --index-info`, "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, old, next := pending(t, "mkdir dir; echo x >dir/x", c.change)
			before := sh(t, r.Dir, c.owner+"\n"+inventory)
			same(t, waits(t, r.Ready(old, next)).Paths, c.path)
			fails(t, waits(t, r.Advance(old, next)), c.path+": finished work would overwrite")
			prints(t, r.Dir, inventory, before)
		})
	}
}

func TestAdvanceWaitsForTheOwnersGit(t *testing.T) {
	t.Parallel()
	const side = "git checkout -qb side; echo side >b" + commitAll + "git checkout -q main\n"
	for name, c := range map[string]struct{ owner, why string }{
		"merge":            {side + "git merge -q --no-ff --no-commit side", "a merge is in progress"},
		"rebase":           {"git rebase -q --root --exec false || true", "a rebase is in progress"},
		"rebase elsewhere": {"git checkout -q next; git worktree add -q ../w main; git -C ../w rebase -q --root --exec false || true", "a rebase is in progress"},
		"index lock":       {"touch .git/index.lock", "index.lock"},
		"branch lock":      {"touch .git/refs/heads/main.lock", "main.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, old, next := pending(t, "", "echo 1 >a")
			before := sh(t, r.Dir, c.owner+"\n"+inventory)
			fails(t, waits(t, r.Advance(old, next)), c.why)
			prints(t, r.Dir, inventory, before)
		})
	}
}

func TestAdvanceMovesOnlyItsBranch(t *testing.T) {
	t.Parallel()
	for name, owner := range map[string]string{
		"another branch":    "git checkout -qb mine",
		"detached":          "git checkout -q --detach",
		"deleted work tree": "git checkout -qb mine; git worktree add -q ../w main; rm -r ../w",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, old, next := pending(t, "", "echo 1 >a")
			sh(t, r.Dir, owner+"; echo mine >a")
			ok(t, r.Advance(old, next))
			prints(t, r.Dir, "git rev-parse main HEAD; cat a", next+"\n"+old+"\nmine")
		})
	}
}

func TestAdvanceInBareRepositoryAndItsWorkTree(t *testing.T) {
	t.Parallel()
	source, old, next := pending(t, "", "echo 1 >a")
	r := Repo{folder(t), "main"}
	sh(t, r.Dir, "git clone -q --bare "+Quote(source.Dir)+" .")
	ok(t, r.Advance(old, next))
	prints(t, r.Dir, "git rev-parse main", next)

	sh(t, r.Dir, "git branch -f main main~; git worktree add -q ../w main; echo mine >../w/a")
	linked := filepath.Join(r.Dir, "../w")
	same(t, []string{waits(t, r.Advance(old, next)).Dir}, linked)
	sh(t, linked, "echo a >a")
	ok(t, r.Advance(old, next))
	prints(t, linked, "git rev-parse main; cat a; git status --porcelain", next+"\n1")
}

func TestAdvanceOnlyGoesForwardFromOld(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, "", "echo 1 >a")
	tip := sh(t, r.Dir, "echo mine >b"+commitAll+"git rev-parse main")
	for _, err := range []error{r.Ready(old, next), r.Advance(old, next)} {
		if !errors.Is(err, ErrMoved) {
			t.Errorf("got %v, want ErrMoved", err)
		}
	}
	fails(t, r.Advance(tip, next), "does not descend")
	prints(t, r.Dir, "git rev-parse main", tip)
}
