package git

import (
	"fmt"
	"strconv"
	"strings"

	"nightcrew/pkg/world"
)

func (r Repo) online() command {
	g := r.git()
	g.timeout = networkTimeout
	return g
}

// Push sends the branch to the branch of the same name at remote, a name or a URL. It never forces.
func (r Repo) Push(remote string) error {
	what := "push " + r.Branch + " to " + redact(remote)
	if err := world.Outbound(what); err != nil {
		return err
	}
	err := r.online().run("push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--", remote, r.ref()+":"+r.ref())
	if err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "[rejected]") {
		return fmt.Errorf("%s: %w; the remote has commits that %s lacks, so pull them first", what, err, r.Branch)
	}
	return fmt.Errorf("%s: %w; check that `git push` works there without a prompt", what, err)
}

// Behind fetches the branch's upstream and counts the commits that only the upstream has. With no
// upstream on a remote, it returns "".
func (r Repo) Behind() (remote string, commits int, err error) {
	g := r.git()
	names, err := g.list("for-each-ref", "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)%00", r.ref())
	if err != nil || len(names) < 3 || names[0] == "." || names[2] == "" {
		return "", 0, err
	}
	remote, theirs, tracking := names[0], names[1], names[2]
	what := "fetch " + r.Branch + " from " + remote
	if err := world.Outbound(what); err != nil {
		return remote, 0, err
	}
	if err := r.online().fetch(remote, "+"+theirs+":"+tracking); err != nil {
		return remote, 0, fmt.Errorf("%s: %w; check that `git fetch` works there without a prompt", what, err)
	}
	count, err := g.text("rev-list", "--count", r.ref()+".."+tracking, "--")
	if err == nil {
		commits, err = strconv.Atoi(count)
	}
	return remote, commits, err
}
