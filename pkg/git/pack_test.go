package git

import (
	"path/filepath"
	"syscall"
	"testing"
)

const packCount = "git count-objects -v | grep '^count\\|^packs'"

// manyLandings leaves a pack for each commit, as landings do, and an object that no ref reaches.
func manyLandings(t *testing.T) (r Repo, unreached string) {
	r = project(t, "")
	return r, sh(t, r.Dir, `for i in $(seq 16); do echo $i >a; git commit -qam $i; git repack -qd; done; echo mine | git hash-object -w --stdin`)
}

func TestPackLeavesFewFilesAndEveryObject(t *testing.T) {
	r, unreached := manyLandings(t)
	ok(t, r.Pack())
	prints(t, r.Dir, packCount, "count: 0\npacks: 1")
	prints(t, r.Dir, "git fsck --no-dangling; git cat-file blob "+unreached, "mine")

	sh(t, r.Dir, "echo more >a; git commit -qam more")
	ok(t, r.Pack())
	prints(t, r.Dir, packCount, "count: 3\npacks: 1")
}

func TestPackAndCloneKeepOutOfEachOthersWay(t *testing.T) {
	r, _ := manyLandings(t)
	r.ifLocked(syscall.LOCK_SH, func() { ok(t, r.Pack()) })
	prints(t, r.Dir, packCount, "count: 1\npacks: 16")

	c := Checkout{Dir: filepath.Join(folder(t), "clone")}
	r.ifLocked(syscall.LOCK_EX, func() { ok(t, c.Clone(r)) })
	prints(t, c.Dir, packCount+"; cat a", "count: 0\npacks: 1\n16") // sent, and not copied

	rehearsal := filepath.Join(folder(t), "copy")
	r.ifLocked(syscall.LOCK_EX, func() { ok(t, r.Copy(rehearsal)) })
	prints(t, rehearsal, packCount+"; cat a", "count: 0\npacks: 1\n16")
}

func TestPackLeavesAPartialCloneAlone(t *testing.T) {
	full, _ := manyLandings(t)
	r := Repo{Dir: folder(t), Branch: full.Branch}
	sh(t, full.Dir, "git config uploadpack.allowFilter true")
	sh(t, r.Dir, "git clone -q --filter=blob:none "+Quote("file://"+full.Dir)+` .
		for i in $(seq 16); do echo more $i | git hash-object -w --stdin | git pack-objects -q .git/objects/pack/pack; done`)
	before := sh(t, r.Dir, packCount)
	ok(t, r.Pack())
	prints(t, r.Dir, packCount, before)
}
