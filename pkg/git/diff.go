package git

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nightcrew/pkg/proc"
)

// statLimit is a backstop: git's own limits on rows and width come first.
const statLimit = 32 << 10

// Stat sums up what HEAD changes since it left the branch, in at most a hundred rows and a total.
func (c Checkout) Stat(r Repo) (string, error) {
	text, _, err := c.git().someDiff(r.origin()+"...HEAD", statLimit, "--stat=120,90,100")
	return text, err
}

// Diff is the same change as a patch of at most limit bytes. If that is not the whole, it ends
// with a whole line.
func (c Checkout) Diff(r Repo, limit int) (text string, whole bool, err error) {
	return c.git().someDiff(r.origin()+"...HEAD", limit, "--patch")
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

// someDiff is at most limit bytes of a diff, in whole lines.
func (g command) someDiff(commits string, limit int, format string) (text string, whole bool, err error) {
	out := proc.Head{Limit: limit}
	err = g.diff(&out, commits, format)
	if whole = err == nil; errors.Is(err, proc.ErrFull) {
		out.Data, err = out.Data[:bytes.LastIndexByte(out.Data, '\n')+1], nil
	}
	return strings.ToValidUTF8(string(out.Data), "?"), whole, err
}

func (g command) diff(to io.Writer, commits string, flags ...string) error {
	args := []string{"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames",
		"--ignore-submodules=none", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"}
	return g.stream(to, slices.Concat(args, flags, []string{"--end-of-options", commits, "--"})...)
}
