package git

import (
	"path/filepath"
	"testing"
)

// diverge leaves HEAD two commits ahead, the first of which conflicts with the branch "other".
const diverge = "git checkout -qb other; echo other >a" + commitAll + "git checkout -q main; echo first >a" + commitAll + "echo second >second" + commitAll

func TestSaveFromAnyState(t *testing.T) {
	t.Parallel()
	const nested = "git init -q n; echo n >n/n; "
	// Each check runs in a clone of what was saved, so it sees only what the commit holds.
	for name, c := range map[string]struct{ run, check, want string }{
		"dirty":             {"echo 1 >a; rm b; echo c >c; echo secret >.env", "ls -A; cat a", ".git\n.gitignore\na\nc\n1"},
		"stale locks":       {"echo 1 >a; touch .git/index.lock .git/HEAD.lock .git/refs/heads/main.lock", "cat a", "1"},
		"torn index":        {"echo 1 >.env; git add -f .env" + commitAll + "echo torn >.git/index", "cat .env", "1"},
		"mid-merge":         {diverge + "git merge other || true", "grep -c '^<<<<<<<' a; git rev-list --merges --count HEAD", "1\n1"},
		"merge of nothing":  {diverge + "git merge --no-commit -s ours other", "git rev-list --merges --count HEAD", "1"},
		"mid-cherry-pick":   {diverge + "git cherry-pick other || echo resolved >a", "cat a second", "resolved\nsecond"},
		"mid-rebase":        {diverge + "git rebase other || echo resolved >a; echo c >c", "cat a second c", "resolved\nsecond\nc"},
		"mid-rebase, apply": {diverge + "git rebase --apply other || echo resolved >a", "cat a second", "resolved\nsecond"},
		"mid-rebase, stash": {diverge + "echo stashed >b; git rebase --autostash other || rm a", "cat b second", "stashed\nsecond"},
		"detached":          {diverge + "git checkout -q origin/main; echo c >c", "cat a second c", "first\nsecond\nc"},
		"mid-bisect":        {diverge + "git bisect start HEAD origin/main", "cat a second", "first\nsecond"},
		"another branch":    {"git checkout -qb feature; echo 1 >a", "cat a", "1"},
		"orphan branch":     {"git checkout -q --orphan fresh; echo 1 >a", "cat a; git rev-list --count HEAD", "1\n2"},
		"new repository":    {"rm -rf .git; git init -q; mkdir .venv; touch .venv/x", "ls -A", ".git\n.gitignore\na\nb"},
		"nested, no commit": {nested + "git init -q n/deep; echo d >n/deep/d; git init -q empty", "cat n/n n/deep/d", "n\nd"},
		"nested, untracked": {nested + "cd n" + commitAll + "mkdir node_modules; touch node_modules/x", "ls -A n", "n"},
		"nested, committed": {nested + "(cd n" + commitAll + ")" + commitAll + "echo later >n/later", "cat n/n n/later", "n\nlater"},
		"nested for a file": {"rm a; git init -q a; echo n >a/n", "cat a/n", "n"},
		"clone for a file":  {"rm a; git init -q a; cd a; echo n >n" + commitAll, "cat a/n", "n"},
		"submodule":         {nested + "(cd n" + commitAll + "); git submodule -q add ./n n", "git ls-files -s n | cut -c1-6", "160000"},
		"dependencies":      {"rm -r .git/info; mkdir -p w/node_modules/x __pycache__; touch w/node_modules/x/x __pycache__/x w/w", "git ls-files", ".gitignore\na\nb\nw/w"},
		"own configuration": {"echo 1 >a; git config core.worktree ../..; git config commit.gpgSign true; git config user.useConfigOnly true", "cat a", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t, "")
			task, saved := work(t, r, c.run)
			if again, err := task.Save(r, "builder", "Again"); again != saved || !saved.Changed || err != nil {
				t.Errorf("saved %+v, and then %+v, %v", saved, again, err)
			}
			prints(t, task.Dir, `export GIT_WORK_TREE=.
				git symbolic-ref -q HEAD >/dev/null; git status | sed -n '/Changes/p;/Unmerged/p;/still merging/p;/currently/p'; git rev-parse HEAD HEAD^{tree}`,
				saved.Commit+"\n"+saved.Tree)
			prints(t, task.Dir, "git clone -q --template= . ../copy; cd ../copy\n"+c.check, c.want)
		})
	}
}

func TestSaveWithoutChange(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	c, saved := work(t, r, "echo secret >.env")
	if tip := sh(t, r.Dir, "git rev-parse main"); saved.Commit != tip || saved.Changed {
		t.Errorf("saved %+v, want %s unchanged", saved, tip)
	}
	sh(t, r.Dir, "echo moved >b"+commitAll)
	sh(t, c.Dir, "echo 1 >a"+commitAll+"echo a >a; git fetch -q")
	if saved, err := c.Save(r, "builder", "Undo"); saved.Changed || err != nil {
		t.Errorf("saved %+v, %v after an edit was undone", saved, err)
	}
}

func TestSavedCommitOutlivesALaterRun(t *testing.T) {
	t.Parallel()
	c, saved := work(t, project(t, ""), "echo 1 >a")
	prints(t, c.Dir, "git reset -q --hard origin/main; git reflog expire --expire=now --all; git prune; git log -1 --format='%an %s' "+saved.Commit,
		"builder (Nightcrew) Save")
}

func TestSaveKeepsWhatTheBranchTracks(t *testing.T) {
	t.Parallel()
	r := project(t, "mkdir -p '[x]/.venv' link; echo 1 >'[x]/.venv/old'; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,link")
	c, _ := work(t, r, "mkdir .venv; touch .venv/new '[x]/.venv/new' scratch; echo scratch >>.git/info/exclude")
	prints(t, c.Dir, "git diff --name-status origin/main HEAD", "A\t[x]/.venv/new")
}

// A crash is a Wrap that lets no command run after the first few.
func TestSaveAfterACrashAtEachWrite(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	model := clone(t, r)
	sh(t, model.Dir, diverge+"git rebase other || echo resolved >a; git init -q --template= n; echo n >n/n")
	for writes, finished := 0, false; !finished; writes++ {
		c := Checkout{Dir: folder(t)}
		sh(t, model.Dir, "cp -R . "+Quote(c.Dir))
		left := writes
		_, err := Checkout{c.Dir, func(argv []string) []string {
			for _, word := range argv {
				switch word {
				case "update-index", "write-tree", "update-ref", "merge", "merge-base", "symbolic-ref":
					left--
				}
			}
			if left < 0 {
				return []string{"sh", "-c", "exit 137"}
			}
			return argv
		}}.Save(r, "builder", "Save")
		finished = err == nil
		_, err = c.Save(r, "builder", "Save")
		ok(t, err)
		prints(t, c.Dir, "git show main:a main:second main:n/n; git rev-list --count HEAD; git status --porcelain", "resolved\nsecond\nn\n6")
	}
}

func TestLostGitFolderDoesNotReachTheRepositoryAbove(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	c := Checkout{Dir: filepath.Join(r.Dir, "work", "1")}
	ok(t, c.Clone(r))
	before := sh(t, r.Dir, "rm -rf work/1/.git; echo work >work/1/a\n"+inventory)
	_, err := c.Save(r, "builder", "Save")
	fails(t, err, "the files are still there")
	fails(t, c.Reset("HEAD"), "not a git repository")
	fails(t, c.Clone(r), "clone")
	if !c.Exists() {
		t.Error("a folder with unsaved work does not exist")
	}
	prints(t, r.Dir, inventory, before)
}

func TestSaveFollowsNoLinkOutOfTheCheckout(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	c := clone(t, r)
	sh(t, c.Dir, "mkdir ../info; echo mine >../info/exclude; rm -r .git/info; ln -s ../../info .git/info")
	_, err := c.Save(r, "builder", "Save")
	fails(t, err, ".git/info")
	prints(t, c.Dir, "cat ../info/exclude", "mine")
}
