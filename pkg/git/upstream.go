package git

import (
	"cmp"
	"fmt"
	"strings"

	"nightcrew/pkg/world"
)

// A Standing is how a branch stands to its counterpart on a remote.
type Standing struct {
	// Remote is such as "origin/main", or "" if the branch has no counterpart.
	Remote        string
	Ahead, Behind int
}

// A counterpart is a branch at a remote, and the ref that tracks it here.
type counterpart struct{ remote, theirs, tracking string }

// upstream is the zero counterpart if the branch has none at a remote.
func (r Repo) upstream() (counterpart, error) {
	names, err := r.git().list("for-each-ref", "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)%00", r.ref())
	if err != nil || len(names) < 3 || names[0] == "." || names[2] == "" {
		return counterpart{}, err
	}
	return counterpart{names[0], names[1], names[2]}, nil
}

func (c counterpart) fetch(g command) error { return g.fetch(c.remote, "+"+c.theirs+":"+c.tracking) }

// apart counts the commits that only ref has, and those that only the counterpart has.
func (c counterpart) apart(g command, ref string) (ahead, behind int, err error) {
	counts, err := g.text("rev-list", "--left-right", "--count", ref+"..."+c.tracking, "--")
	if err == nil {
		_, err = fmt.Sscan(counts, &ahead, &behind)
	}
	return ahead, behind, err
}

// Standing compares the branch with the one of its name at the remote called push, or else with
// its upstream, as last fetched or pushed. Only with fetch does it use the network.
func (r Repo) Standing(push string, fetch bool) (s Standing, err error) {
	g := r.git()
	g.timeout = inspectTimeout
	c := counterpart{push, r.ref(), "refs/remotes/" + push + "/" + r.Branch}
	if push == "" || strings.ContainsAny(push, ":/") { // an address has no tracking branch
		if c, err = r.upstream(); c.remote == "" {
			return s, err
		}
	}
	s.Remote = strings.TrimPrefix(c.tracking, "refs/remotes/")
	if fetch {
		if err := world.Outbound("fetch " + s.Remote); err != nil {
			return s, err
		}
		if err := c.fetch(g); err != nil {
			return s, err
		}
	}
	s.Ahead, s.Behind, err = c.apart(g, r.ref())
	return s, err
}

// Behind fetches the branch's upstream and counts the commits that only the upstream has. With no
// upstream on a remote, it returns "".
func (r Repo) Behind() (remote string, commits int, err error) {
	c, err := r.upstream()
	if c.remote == "" {
		return "", 0, err
	}
	what := "fetch " + r.Branch + " from " + c.remote
	if err := world.Outbound(what); err != nil {
		return c.remote, 0, err
	}
	if err := c.fetch(r.online()); err != nil {
		return c.remote, 0, fmt.Errorf("%s: %w; check that `git fetch` works there without a prompt", what, err)
	}
	_, commits, err = c.apart(r.git(), r.ref())
	return c.remote, commits, err
}

// Follow fast-forwards the branch to its upstream, if it has one, and never over a person's edits.
func (r Repo) Follow() error {
	remote, behind, err := r.Behind()
	if err != nil || behind == 0 {
		return err
	}
	old, err := r.git().commitOf(r.ref())
	next, unknown := r.git().commitOf(r.Branch + "@{upstream}")
	if err = cmp.Or(err, unknown); err == nil {
		err = r.Advance(old, next)
	}
	if err != nil {
		return fmt.Errorf("%s is %d commits behind %s: %w", r.Branch, behind, remote, err)
	}
	return nil
}
