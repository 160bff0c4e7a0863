package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestMain shuts out the machine's configuration, and sets the variables that a hook would.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0",
		"HOME": "/nonexistent", "XDG_CONFIG_HOME": "/nonexistent", "CREW_DRY_RUN": "",
		"GIT_DIR": "/nonexistent", "GIT_INDEX_FILE": "/nonexistent/index",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// sh runs a script as a person would, and returns its output.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(Environ("owner"), "PATH="+os.Getenv("PATH"), "LC_ALL=C")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimRight(string(out), "\n")
}

// prints checks a script's output.
func prints(t *testing.T, dir, script, want string) {
	t.Helper()
	if got := sh(t, dir, script); got != want {
		t.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// folder makes a folder whose path would break careless quoting.
func folder(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	ok(t, err)
	dir = filepath.Join(dir, "it's a $dir")
	ok(t, os.Mkdir(dir, 0o755))
	return dir
}

const commitAll = "\ngit add -A; git commit -qm change\n"

// hooks installs hooks and a monitor that leave the file "ran" beside the repository.
const hooks = `
mkdir -p .git/hooks
printf '#!/bin/sh\ntouch ../ran\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push
for h in pre-commit post-commit pre-merge-commit post-merge post-checkout post-index-change reference-transaction
do ln .git/hooks/pre-push .git/hooks/$h; done
git config core.fsmonitor .git/hooks/pre-push
`

// project makes a repository with the files a and b, and whatever script adds, in one commit.
func project(t *testing.T, script string) Repo {
	t.Helper()
	r := Repo{folder(t), "main"}
	sh(t, r.Dir, "git init -q --template= -b main; echo a >a; echo b >b; echo .env >.gitignore\n"+script+commitAll)
	return r
}

func clone(t *testing.T, r Repo) Checkout {
	t.Helper()
	c := Checkout{Dir: folder(t)}
	ok(t, c.Clone(r))
	return c
}

// work runs a script in a new checkout and saves the result.
func work(t *testing.T, r Repo, script string) (Checkout, Saved) {
	t.Helper()
	c := clone(t, r)
	sh(t, c.Dir, script)
	saved, err := c.Save(r, "builder", "Save")
	ok(t, err)
	return c, saved
}

func squash(t *testing.T, r Repo, from Checkout, commit string) (Checkout, Merge) {
	t.Helper()
	c := clone(t, r)
	m, err := c.Squash(from, commit, "builder", "Do the task")
	ok(t, err)
	return c, m
}

func TestWorkLandsInAnEmptyRepository(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := Repo{folder(t), "team/main"}
		sh(t, r.Dir, "git init -q -b team/main --object-format="+format)
		task, saved := work(t, r, "echo hello >hello; git init -q sub; echo s >sub/s")
		c, m := squash(t, r, task, saved.Commit)
		ok(t, r.Fetch(c, m.New))
		prints(t, r.Dir, "git for-each-ref --format='%(objectname)'; test ! -e .git/FETCH_HEAD", m.Old)
		ok(t, r.Ready(m.Old, m.New))
		ok(t, r.Advance(m.Old, m.New))
		prints(t, r.Dir, "cat hello sub/s; git status --porcelain; git log --format='%an <%ae> %s'",
			"hello\ns\nbuilder (Nightcrew) <builder@nightcrew.invalid> Do the task\ncrew (Nightcrew) <crew@nightcrew.invalid> Start the project")
	}
}
