package git

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/world"
)

func misconfigured(t *testing.T, err error, want string) {
	t.Helper()
	fails(t, err, want)
	if code := fault.Code(err); code != fault.ExitConfig {
		t.Errorf("%v: exit code %d, want %d", err, code, fault.ExitConfig)
	}
}

func TestDiscover(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	_, err := Discover(dir)
	misconfigured(t, err, "is not a git repository")

	sh(t, dir, "git init -q -b team/trunk; mkdir sub")
	r, err := Discover(filepath.Join(dir, "sub"))
	ok(t, err)
	same(t, []string{r.Dir, r.Branch}, dir, "team/trunk")

	sh(t, dir, "git commit -q --allow-empty -m first; git checkout -q --detach")
	_, err = Discover(dir)
	misconfigured(t, err, "detached")
}

func TestNoGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Discover(".")
	misconfigured(t, err, "git is not on PATH")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	r := project(t, "mkdir sub")
	ok(t, r.Check())
	misconfigured(t, Repo{r.Dir, "master"}.Check(), `no branch "master"`)
	misconfigured(t, Repo{r.Dir, "main~0"}.Check(), "not a valid branch name")
	misconfigured(t, Repo{r.Dir + "/sub", "main"}.Check(), "not a git repository")
	misconfigured(t, Repo{r.Dir + "/gone", "main"}.Check(), "not a folder")
	_, err := Repo{r.Dir, "master"}.Tip()
	misconfigured(t, err, `no branch "master"`)
}

func TestRacingTipsStartOneBranch(t *testing.T) {
	t.Parallel()
	r := Repo{folder(t), "main"}
	sh(t, r.Dir, "git init -q -b main; echo s >staged; git add staged; echo u >untracked")
	ok(t, r.Check())
	prints(t, r.Dir, "git for-each-ref", "")
	tips, errs := make([]string, 6), make([]error, 6)
	var racers sync.WaitGroup
	for i := range tips {
		racers.Go(func() { tips[i], errs[i] = r.Tip() })
	}
	racers.Wait()
	ok(t, errors.Join(errs...))
	same(t, slices.Compact(tips), sh(t, r.Dir, "git rev-list main"))
	prints(t, r.Dir, "git status --porcelain", "A  staged\n?? untracked")
}

func TestContains(t *testing.T) {
	t.Parallel()
	r := project(t, commitAll+"echo more >a")
	ids := strings.Fields(sh(t, r.Dir, "git rev-parse main main~; git commit-tree -m ahead -p main main^{tree}"))
	for commit, want := range map[string]bool{ids[0]: true, ids[1]: true, ids[2]: false, strings.Repeat("1", 40): false, "": false, "--all": false} {
		if got, err := r.Contains(commit); got != want || err != nil {
			t.Errorf("Contains(%q) = %v, %v, want %v", commit, got, err, want)
		}
	}
}

func TestFiles(t *testing.T) {
	t.Parallel()
	r := project(t, commitAll+"git tag main; mkdir dir; echo all: >dir/rules; ln -s dir/rules Makefile; ln -s ../x outside")
	sh(t, r.Dir, "echo uncommitted >dir/rules")
	for _, files := range []fs.FS{r.Files("main"), clone(t, r).Files("HEAD")} {
		if data, err := fs.ReadFile(files, "Makefile"); string(data) != "all:\n" || err != nil {
			t.Errorf("Makefile holds %q, %v", data, err)
		}
		if info, err := fs.Stat(files, "dir"); err != nil || !info.IsDir() {
			t.Errorf("dir is %v, %v", info, err)
		}
		for _, name := range []string{"go.mod", "outside"} {
			if _, err := fs.Stat(files, name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v, want ErrNotExist", name, err)
			}
		}
	}
	if _, err := fs.Stat(r.Files("unborn"), "a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("unborn branch: got %v, want ErrNotExist", err)
	}
}

func TestPushAndBehind(t *testing.T) {
	t.Parallel()
	r := project(t, "")
	behind := func(wantRemote string, want int) {
		t.Helper()
		if remote, n, err := r.Behind(); remote != wantRemote || n != want || err != nil {
			t.Fatalf("Behind() = %q, %d, %v, want %q, %d", remote, n, err, wantRemote, want)
		}
	}
	behind("", 0)
	sh(t, r.Dir, "git init -q --bare -b main ../hub; git remote add hub ../hub; git config remote.hub.push '+refs/heads/*:refs/heads/*'\n"+hooks)
	ok(t, push(r, "hub"))
	sh(t, r.Dir, "test ! -e ../ran; rm -r .git/hooks; git branch -qu hub/main")
	behind("hub", 0)

	theirs := sh(t, r.Dir, "git clone -q ../hub ../other; cd ../other; echo 1 >a"+commitAll+"echo 2 >a"+commitAll+"git push -q; git rev-parse HEAD")
	sh(t, r.Dir, "echo mine >b"+commitAll)
	behind("hub", 2)
	fails(t, push(r, "hub"), "pull them first")
	prints(t, r.Dir, "git -C ../hub rev-parse main", theirs)
}

func TestDryRunStaysOnTheMachine(t *testing.T) {
	t.Setenv(world.DryRunVar, "1")
	r := project(t, "git init -q --bare ../hub; git remote add hub ../hub; git config branch.main.remote hub; git config branch.main.merge refs/heads/main")
	_, _, err := r.Behind()
	for _, err := range []error{err, push(r, "hub")} {
		if !errors.Is(err, world.ErrDryRun) {
			t.Errorf("got %v, want ErrDryRun", err)
		}
	}
	prints(t, r.Dir, "git -C ../hub for-each-ref", "")
}

func TestPushNeitherPromptsNorShowsCredentials(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	r := project(t, "git config http.proxy ''")
	host := server.Listener.Addr().String()
	for _, url := range []string{"http://me:hunter2@" + host + "/app", "http://hunter2@" + host + "/app", "http://" + host + "/app?token=hunter2"} {
		err := push(r, url)
		fails(t, err, "push main to http://"+host+"/app")
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows the secret: %v", err)
		}
	}
}

func push(r Repo, remote string) error {
	_, err := r.Push(remote)
	return err
}
