package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/world"
)

// inspectTimeout is short, because a person waits for the answer.
const inspectTimeout = 20 * time.Second

// A Standing is how a branch stands to its counterpart on a remote.
type Standing struct {
	// Remote is such as "origin/main", or "" if the branch has no counterpart.
	Remote        string
	Ahead, Behind int
}

// Standing compares the branch with the one of its name at the remote called push, or else with
// its upstream, as last fetched or pushed. Only with fetch does it use the network.
func (r Repo) Standing(push string, fetch bool) (s Standing, err error) {
	g := r.git()
	g.timeout = inspectTimeout
	remote, theirs, tracking := push, r.ref(), "refs/remotes/"+push+"/"+r.Branch
	if push == "" || strings.ContainsAny(push, ":/") { // an address has no tracking branch
		names, err := g.list("for-each-ref", "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)%00", r.ref())
		if err != nil || len(names) < 3 || names[0] == "." || names[2] == "" {
			return s, err
		}
		remote, theirs, tracking = names[0], names[1], names[2]
	}
	s.Remote = strings.TrimPrefix(tracking, "refs/remotes/")
	if fetch {
		if err := world.Outbound("fetch " + s.Remote); err != nil {
			return s, err
		}
		if err := g.fetch(remote, "+"+theirs+":"+tracking); err != nil {
			return s, err
		}
	}
	counts, err := g.text("rev-list", "--left-right", "--count", r.ref()+"..."+tracking, "--")
	if err == nil {
		_, err = fmt.Sscan(counts, &s.Ahead, &s.Behind)
	}
	return s, err
}

// Patch is what a commit on the branch changed, cut at a line's end if it is over limit bytes.
func (r Repo) Patch(commit string, limit int) (patch string, whole bool, err error) {
	return r.git().patch(commit+"^!", limit)
}

// Proposed is Patch for what a checkout's commit changes since it left the branch. It borrows the
// checkout's objects and never reads its configuration, so it needs no sandbox.
func (r Repo) Proposed(from Checkout, commit string, limit int) (patch string, whole bool, err error) {
	g := r.git()
	g.env = append(slices.Clip(g.env), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(filepath.Join(from.gitDir(), "objects")))
	return g.patch(r.ref()+"..."+commit, limit)
}

func (g command) patch(commits string, limit int) (patch string, whole bool, err error) {
	g.timeout = inspectTimeout
	return g.someDiff(commits, limit, "--patch")
}

// Dirty reports whether the owner's work tree has files that differ from its commit, or are in none.
func (r Repo) Dirty() (bool, error) {
	status, err := r.git().text("status", "--porcelain")
	return status != "", err
}
