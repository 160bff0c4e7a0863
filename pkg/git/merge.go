package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Update fetches the branch and merges it into HEAD, before a later run of the task. On a conflict
// the merge stays in progress, with markers for the agent, and the files are listed. Nothing else
// may be running in the checkout, and the last run must have been saved.
func (c Checkout) Update(r Repo) (conflicts []string, err error) {
	g := c.git()
	err = c.inside(unlock)
	if err == nil {
		err = g.with("protocol.file.allow=always").fetch(absolute(r.Dir), "+"+r.ref()+":"+r.origin())
	}
	if err == nil {
		// Should either side have replaced its history, this lets the agent join them again.
		conflicts, err = g.tryMerge(r.origin(), "--allow-unrelated-histories", "--message=Merge "+r.Branch)
	}
	if err != nil {
		return nil, fmt.Errorf("bring %s up to date with %s: %w", c.Dir, r.Branch, err)
	}
	return conflicts, nil
}

// merge overrides whatever the configuration would add to a merge. Later flags win.
func (g command) merge(commit string, flags ...string) error {
	args := []string{"merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-stat",
		"--no-autostash", "--no-gpg-sign", "--no-verify-signatures"}
	return g.run(append(append(args, flags...), "--end-of-options", commit)...)
}

// tryMerge is merge, where conflicts are a result and not an error.
func (g command) tryMerge(commit string, flags ...string) (conflicts []string, err error) {
	failed := g.merge(commit, flags...)
	if failed == nil {
		return nil, nil
	}
	records, err := g.list("ls-files", "--unmerged", "-z")
	if len(records) == 0 {
		return nil, cmp.Or(failed, err)
	}
	for _, record := range records {
		_, name, _ := strings.Cut(record, "\t")
		conflicts = append(conflicts, name)
	}
	return slices.Compact(conflicts), nil
}

// Switch detaches a fresh clone at a commit from a task's checkout. The branch of origin stays,
// so that Stat and Diff show the change.
func (c Checkout) Switch(from Checkout, commit string) error {
	if err := c.git().take(from, commit); err != nil {
		return err
	}
	return c.untouched().run("checkout", "--quiet", "--detach", commit, "--")
}

// A Merge is a task's work as one commit on top of the branch.
type Merge struct {
	// Old is the tip of the branch. New is "" if there are conflicts, or if nothing changes.
	Old, New string
	// Tree is the merged tree, or "" if there are conflicts.
	Tree string
	// Paths is all that differs between Old and New, with both sides of a rename.
	Paths, Conflicts []string
	changes          []change
}

// Squash merges a commit from a task's checkout onto the tip of a fresh clone, as one new commit,
// and leaves that checked out.
func (c Checkout) Squash(from Checkout, commit, author, message string) (Merge, error) {
	m, err := c.untouched().as(author).squash(from, commit, message)
	if err != nil {
		return Merge{}, fmt.Errorf("merge the work in %s: %w", from.Dir, err)
	}
	return m, nil
}

func (g command) squash(from Checkout, commit, message string) (m Merge, err error) {
	if m.Old, err = g.commitOf("HEAD"); err != nil {
		return m, err
	}
	if err := g.take(from, commit); err != nil {
		return m, err
	}
	m.Conflicts, err = g.tryMerge(commit, "--no-commit", "--squash")
	if err != nil && strings.Contains(err.Error(), "unrelated histories") {
		return m, fmt.Errorf("%.12s shares no history with the branch; merge the branch into it first", commit)
	}
	if err != nil || len(m.Conflicts) > 0 {
		return m, err
	}
	if m.Tree, err = g.text("write-tree"); err != nil {
		return m, err
	}
	if m.changes, err = g.changes(m.Old, m.Tree); len(m.changes) == 0 {
		return m, err
	}
	for _, c := range m.changes {
		m.Paths = append(m.Paths, c.path)
	}
	if m.New, err = g.commit(m.Tree, message, m.Old); err != nil {
		return m, err
	}
	return m, g.run("update-ref", "HEAD", m.New, m.Old)
}
