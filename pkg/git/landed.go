package git

import (
	"cmp"

	"nightcrew/pkg/fault"
)

// Landed returns the whole id of a commit that is on the branch. "" names the tip.
func (r Repo) Landed(name string) (string, error) {
	g := r.git()
	commit, err := g.resolve(cmp.Or(name, r.ref()))
	on := false
	if commit != "" {
		on, err = g.isAncestor(commit, r.ref())
	}
	if err == nil && !on {
		err = fault.Usage("%q is not a commit on %s in %s; name one that has landed", cmp.Or(name, r.Branch), r.Branch, r.Dir)
	}
	return commit, err
}
