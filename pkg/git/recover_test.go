package git

import (
	"testing"
	"time"
)

const (
	everyKindBefore = "echo z >z; echo gone >gone; echo f >file; mkdir dir; echo x >dir/x; ln -s a link; echo run >run; chmod +x run"
	everyKindChange = `echo longer >a; echo last >z; rm -r gone file dir link; mkdir file new; echo y >file/y; echo d >dir
		ln -s b link; chmod -x run; echo n >new/n`
)

// interrupt makes git run action when it is about to write z, the last file of the landing.
func interrupt(t *testing.T, r Repo, action string) {
	t.Helper()
	sh(t, r.Dir, `mkdir -p .git/info; echo 'z filter=trap' >.git/info/attributes; touch ../armed
		git config filter.trap.required true; git config filter.trap.clean cat
		git config filter.trap.smudge 'if rm ../armed; then `+action+`; else cat; fi'`)
}

func TestFailedAdvanceLeavesNoHalfLanding(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, everyKindBefore, everyKindChange)
	interrupt(t, r, "exit 1")
	fails(t, r.Advance(old, next), "filter")
	prints(t, r.Dir, "git rev-parse main; git status --porcelain", old)
	ok(t, r.Advance(old, next))
}

func TestHalfLandingIsNotBlamedOnTheOwner(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, everyKindBefore, everyKindChange)
	interrupt(t, r, "touch ../armed; exit 1")
	began := time.Now()
	fails(t, r.Advance(old, next), "could not be undone")
	sh(t, r.Dir, "rm ../armed")
	ok(t, r.Recover(old, next, began, time.Now()))
	ok(t, r.Advance(old, next))
}

func TestAKilledGitsLockIsNotBlamedOnTheOwner(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, everyKindBefore, everyKindChange)
	interrupt(t, r, "kill -KILL 0")
	began := time.Now()
	fails(t, r.Advance(old, next), "status 137")
	ok(t, r.Recover(old, next, began, time.Now()))
	ok(t, r.Advance(old, next))
}

func TestRecoverAfterKill(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"as killed":         "",
		"files cut short":   "printf lon >a; : >new/n",
		"before any file":   "rm .git/index.lock; git reset -q --hard; git clean -qfd; touch .git/ORIG_HEAD.lock",
		"before the branch": "rm .git/index.lock; git read-tree --reset -u next; touch .git/HEAD.lock .git/refs/heads/main.lock",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, old, next := pending(t, everyKindBefore, everyKindChange)
			began := time.Now()
			kill(t, r, next)
			sh(t, r.Dir, damage+"\necho mine >b")
			fails(t, waits(t, r.Ready(old, next)), "another git holds")
			for range 2 {
				ok(t, r.Recover(old, next, began, time.Now()))
				prints(t, r.Dir, "git status --porcelain", " M b")
			}
			ok(t, r.Advance(old, next))
			prints(t, r.Dir, "git rev-parse main; git status --porcelain; cat b", next+"\n M b\nmine")
		})
	}
}

// kill leaves what SIGKILL leaves in mid-merge. The filter signals its own process group, which
// holds nothing but that git.
func kill(t *testing.T, r Repo, next string) {
	t.Helper()
	interrupt(t, r, "kill -KILL 0")
	fails(t, r.git().merge(next), "status 137")
	prints(t, r.Dir, "test -e .git/index.lock; test ! -e z; cat a", "longer")
}

func TestRecoverSparesLaterEdits(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, everyKindBefore, everyKindChange)
	began := time.Now()
	kill(t, r, next)
	ended := time.Now()
	sh(t, r.Dir, "echo mine >>a; echo mine >new/n; echo mine >gone; echo mine >file/own")
	ok(t, r.Recover(old, next, began, ended))
	prints(t, r.Dir, "cat a new/n gone file/own z", "longer\nmine\nmine\nmine\nmine\nz")
	same(t, waits(t, r.Advance(old, next)).Paths, "a", "file", "gone", "new/n")
}

func TestRecoverSparesAnotherGitsLock(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, "", "echo 1 >a")
	sh(t, r.Dir, "touch .git/index.lock")
	for _, began := range []time.Time{time.Now().Add(-time.Hour), time.Now().Add(time.Hour)} {
		fails(t, waits(t, r.Recover(old, next, began, began.Add(time.Minute))), "index.lock")
	}
}

func TestRecoverAfterTheBranchMoved(t *testing.T) {
	t.Parallel()
	r, old, next := pending(t, "", "echo 1 >a; echo 1 >b")
	began := time.Now()
	ok(t, r.Advance(old, next))
	sh(t, r.Dir, "touch .git/HEAD.lock; rm b")
	ok(t, r.Recover(old, next, began, time.Now()))
	prints(t, r.Dir, "test ! -e .git/HEAD.lock; git rev-parse main; git status --porcelain", next+"\n D b")
}
