package git

import (
	"fmt"
	"slices"
	"strings"

	"nightcrew/pkg/world"
)

func (r Repo) online() command {
	g := r.git()
	g.timeout = networkTimeout
	return g
}

// Push sends the branch to the branch of the same name at remote, a name or a URL, and returns
// the commit that it sent. It never forces.
func (r Repo) Push(remote string) (commit string, err error) {
	if commit, err = r.git().commitOf(r.ref()); err != nil {
		return "", err
	}
	return commit, r.push(remote, commit, r.Branch)
}

// Replace puts commit on another branch at remote, provided that this is at old, or for "" does not exist.
func (r Repo) Replace(remote, branch, old, commit string) error {
	return r.push(remote, commit, branch, "--force-with-lease="+heads+branch+":"+old)
}

func (r Repo) push(remote, commit, branch string, flags ...string) error {
	what := "push " + branch + " to " + redact(remote)
	if err := world.Outbound(what); err != nil {
		return err
	}
	err := r.online().run(slices.Concat([]string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"},
		flags, []string{"--", remote, commit + ":" + heads + branch})...)
	if err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "[rejected]") && branch == r.Branch {
		return fmt.Errorf("%s: %w; the remote has commits that %s lacks, so pull them first", what, err, branch)
	}
	return fmt.Errorf("%s: %w; check that `git push` works there without a prompt", what, err)
}

// FetchTip brings a branch's commits from remote, and returns the newest, or "" if there is no such branch.
func (r Repo) FetchTip(remote, branch string) (tip string, err error) {
	what := "fetch " + branch + " from " + redact(remote)
	if err := world.Outbound(what); err != nil {
		return "", err
	}
	refs, err := r.online().text("ls-remote", "--", remote, heads+branch)
	for line := range strings.SplitSeq(refs, "\n") {
		if commit, found := strings.CutSuffix(line, "\t"+heads+branch); found && err == nil {
			tip, err = commit, r.online().fetch(remote, heads+branch)
		}
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w; check that `git fetch` works there without a prompt", what, err)
	}
	return tip, nil
}
