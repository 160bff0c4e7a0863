package git

import (
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/proc"
)

func TestClone(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	tip := sh(t, r.Dir, "git checkout -qb mine; echo mine >a"+commitAll+"git tag main; git rev-parse refs/heads/main")
	parent := folder(t)
	sh(t, parent, "mkdir -p .1.clone/.git")
	c := Checkout{Dir: filepath.Join(parent, "1")}
	before := c.Exists()
	ok(t, c.Clone(r))
	if head, err := c.git().commitOf("HEAD"); head != tip || err != nil || before || !c.Exists() {
		t.Errorf("Head() = %s, %v, want %s; existed before: %v, after: %v", head, err, tip, before, c.Exists())
	}
	prints(t, c.Dir, `ls -A ..; git rev-parse origin/main; find .git/objects -type f -links +1
		mkdir node_modules; touch node_modules/x; git status --porcelain`, "1\n"+tip)
}

func TestShallowRepository(t *testing.T) {
	t.Parallel()
	r := Repo{folder(t), "main"}
	sh(t, r.Dir, "git clone -q --no-local --depth 1 "+Quote(project(t, commitAll+"echo 2 >a").Dir)+" .")
	task, saved := work(t, r, "echo 3 >a")
	c, m := squash(t, r, task, saved.Commit)
	ok(t, r.Fetch(c, m.New))
	ok(t, r.Advance(m.Old, m.New))
	prints(t, r.Dir, "cat a", "3")
}

func TestUpdate(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	c, _ := work(t, r, "echo task >a; git config merge.ff only; git config commit.gpgSign true; git remote remove origin")
	sh(t, r.Dir, "echo owner >b"+commitAll)
	conflicts, err := c.Update(r)
	ok(t, err)
	same(t, conflicts)
	prints(t, c.Dir, "cat a b; git status --porcelain; git diff --name-only origin/main...HEAD", "task\nowner\na")

	sh(t, r.Dir, "echo owner >a"+commitAll)
	for range 2 {
		conflicts, err = c.Update(r)
		ok(t, err)
		same(t, conflicts, "a")
	}
	sh(t, c.Dir, "grep -q '^<<<<<<<' a; echo both >a")
	saved, err := c.Save(r, "builder", "Resolve")
	ok(t, err)
	_, m := squash(t, r, c, saved.Commit)
	same(t, m.Paths, "a")
}

func TestSwitchStatAndDiff(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	task, saved := work(t, r, "echo task >a; seq 100000 >big")
	sh(t, task.Dir, "echo later >later"+commitAll)
	sh(t, r.Dir, "echo owner >b"+commitAll)
	c := clone(t, r)
	fails(t, c.Switch(task, "main"), "not a full commit id")
	fails(t, c.Switch(task, strings.Repeat("1", 40)), "fetch 111111111111")
	ok(t, c.Switch(task, saved.Commit))
	prints(t, c.Dir, "git rev-parse HEAD; git branch --show-current; git diff --name-only origin/main...HEAD", saved.Commit+"\na\nbig")

	if stat, err := c.Stat(r); !strings.Contains(stat, "2 files changed") || err != nil {
		t.Errorf("Stat() = %q, %v", stat, err)
	}
	all, whole, err := c.Diff(r, 1<<20)
	if !whole || err != nil || !strings.HasSuffix(all, "+100000\n") {
		t.Fatalf("got %d bytes, whole %v, %v", len(all), whole, err)
	}
	for _, limit := range []int{300, len(all) - 1, len(all)} {
		text, whole, err := c.Diff(r, limit)
		if err != nil || whole != (limit == len(all)) || len(text) > limit || !strings.HasPrefix(all, text) || !strings.HasSuffix(text, "\n") {
			t.Errorf("limit %d: got %d bytes, whole %v, %v", limit, len(text), whole, err)
		}
	}
}

func TestSquash(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	task, saved := work(t, r, "git mv a moved"+commitAll+"echo x >'-o\"d\td\né'")
	tip := sh(t, r.Dir, "echo owner >b"+commitAll+"git rev-parse main")
	c := clone(t, r)
	const message = "--amend $(false)\n\n# not a comment"
	m, err := c.Squash(task, saved.Commit, "builder", message+"\x00")
	ok(t, err)
	same(t, m.Paths, "-o\"d\td\né", "a", "moved")
	same(t, []string{m.Old}, tip)
	prints(t, c.Dir, "cat b moved; git status --porcelain; git log -1 --format='%H %P %T %B'", "owner\na\n"+m.New+" "+tip+" "+m.Tree+" "+message)

	sh(t, c.Dir, "echo gate >b; echo x >.env; git init -q n; mkdir -p cache/x; touch cache/x/x; chmod -R a-w cache; touch .git/index.lock")
	ok(t, c.Reset(m.Old))
	prints(t, c.Dir, "git rev-parse HEAD; git status --porcelain --ignored", tip)
}

func TestSquashMakesNoCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		task      string
		conflicts []string
	}{
		"zero commits":     {"true", nil},
		"empty commit":     {"git commit -q --allow-empty -m done", nil},
		"already on main":  {"echo owner >a", nil},
		"conflict":         {"echo task >a; echo task >b", []string{"a"}},
		"deleted and kept": {"rm a", []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := project(t, "")
			task, saved := work(t, r, c.task)
			sh(t, r.Dir, "echo owner >a"+commitAll)
			_, m := squash(t, r, task, saved.Commit)
			same(t, m.Conflicts, c.conflicts...)
			if m.New != "" || len(m.Paths) > 0 {
				t.Errorf("got %+v, want no commit", m)
			}
		})
	}
}

func TestUnrelatedHistoryIsRefusedUntilUpdated(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	task, saved := work(t, r, "rm -rf .git; git init -q; echo c >c")
	_, err := clone(t, r).Squash(task, saved.Commit, "builder", "Do")
	fails(t, err, "shares no history")
	_, err = task.Update(r)
	ok(t, err)
	head, err := task.git().commitOf("HEAD")
	ok(t, err)
	_, m := squash(t, r, task, head)
	same(t, m.Paths, "c")
}

func TestCheckoutRunsNoHook(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	c, saved := work(t, r, "echo task >a; echo '* diff=x' >.gitattributes"+hooks+
		"for key in diff.external diff.x.textconv gpg.program; do git config $key .git/hooks/pre-push; done; git config commit.gpgSign true")
	sh(t, r.Dir, "echo owner >b"+commitAll)
	_, err := c.Update(r)
	ok(t, err)
	if text, _, err := c.Diff(r, 1000); !strings.Contains(text, "+task") || err != nil {
		t.Errorf("Diff() = %q, %v", text, err)
	}
	ok(t, c.Reset(saved.Commit))
	prints(t, c.Dir, "ls ..", filepath.Base(c.Dir))
}

func TestWrapSeesEveryReaderAndNoSecret(t *testing.T) {
	t.Setenv(proc.MarkVar, "run-7")
	t.Setenv("OWNERS_TOKEN", "secret")
	r := project(t, "")
	task := clone(t, r)
	sh(t, task.Dir, "echo 1 >a")
	task.Wrap = func(argv []string) []string {
		return append([]string{"sh", "-c", `echo "$CREW_MARK$OWNERS_TOKEN$HOME" >>../wrapped; exec "$@"`, "wrap"}, argv...)
	}
	saved, err := task.Save(r, "builder", "Save")
	ok(t, err)
	prints(t, task.Dir, "sort -u ../wrapped; rm ../wrapped", "run-7")
	squash(t, r, task, saved.Commit)
	ok(t, r.Fetch(task, saved.Commit))
	prints(t, task.Dir, "cat ../wrapped", "run-7\nrun-7")
}
