package git

import (
	"fmt"
	"slices"
	"strings"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

// The modes of an entry in a tree or the index.
const (
	modeAbsent     = "000000"
	modeFile       = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeGitlink    = "160000"
)

// An entry is what a tree or the index holds at a path.
type entry struct{ mode, object string }

func (e entry) absent() bool { return e.mode == modeAbsent }

// record is the entry as `update-index -z --index-info` reads it.
func (e entry) record(path string) string { return e.mode + " " + e.object + "\t" + path + "\x00" }

// A change is one path that differs. A rename is two changes.
type change struct {
	path      string
	old, next entry
}

// changes compares two commits or trees.
func (g command) changes(old, next string) ([]change, error) {
	return g.rawDiff("diff-tree", "-r", old, next)
}

func (g command) rawDiff(subcommand string, args ...string) ([]change, error) {
	flags := []string{subcommand, "-z", "--raw", "--no-renames", "--ignore-submodules=none"}
	records, err := g.list(slices.Concat(flags, args, []string{"--"})...)
	var changes []change
	for pair := range slices.Chunk(records, 2) {
		f := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) != 2 || len(f) != 5 {
			return nil, fmt.Errorf("git %s in %s: cannot read its output %q", subcommand, g.dir, pair[0])
		}
		changes = append(changes, change{pair[1], entry{f[0], f[2]}, entry{f[1], f[3]}})
	}
	return changes, err
}

// resolve returns the commit that name stands for, or "" if there is none.
func (g command) resolve(name string) (string, error) {
	commit, _, err := g.ask("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return commit, err
}

// commitOf is resolve for a name that must exist.
func (g command) commitOf(name string) (string, error) {
	commit, err := g.resolve(name)
	if err == nil && commit == "" {
		err = fmt.Errorf("%s has no commit %q", g.dir, name)
	}
	return commit, err
}

// branch returns the full name of the branch that HEAD is on, or "" if it is detached.
func (g command) branch() (string, error) {
	ref, _, err := g.ask("symbolic-ref", "--quiet", "HEAD")
	return ref, err
}

func (g command) isAncestor(ancestor, of string) (bool, error) {
	_, yes, err := g.ask("merge-base", "--is-ancestor", "--end-of-options", ancestor, of)
	return yes, err
}

// commit writes a commit and moves no ref. The message is kept as it is, but for NUL bytes.
func (g command) commit(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	message = strings.TrimRight(strings.ReplaceAll(message, "\x00", ""), "\n") + "\n"
	return g.input(message).text(args...)
}

// emptyRoot writes a commit with no parent and no files.
func (g command) emptyRoot() (string, error) {
	tree, err := g.text("mktree")
	if err != nil {
		return "", err
	}
	return g.commit(tree, "Start the project")
}

// fetch brings what refspec names and nothing more: no tags, no submodules, no FETCH_HEAD.
func (g command) fetch(source, refspec string, flags ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"}
	return g.run(slices.Concat(args, flags, []string{"--", source, refspec})...)
}

func isObjectID(name string) bool {
	return (len(name) == 40 || len(name) == 64) && strings.Trim(name, "0123456789abcdef") == ""
}

// take copies a commit out of a checkout. The half of the transfer that reads the checkout runs
// inside its Wrap, with a clean environment, and what arrives is checked.
func (g command) take(from Checkout, commit string) error {
	if !isObjectID(commit) {
		return fmt.Errorf("fetch from %s: %q is not a full commit id", from.Dir, commit)
	}
	source := from.git()
	// Version 2 of the protocol serves any commit, whether or not a ref is at it.
	server := slices.Concat([]string{"env", "-i", "GIT_PROTOCOL=version=2"}, source.env,
		world.Inherit(proc.MarkVar), source.argv("upload-pack", "--strict", from.gitDir()))
	// Git appends the path once more, for the shell's ":" to ignore.
	script := "cd " + Quote(absolute(from.Dir)) + " && exec " + Quote(server...) + "; exit 1; :"
	g = g.with("protocol.version=2", "protocol.file.allow=always", "fetch.fsckObjects=true")
	if err := g.fetch(from.gitDir(), commit, "--upload-pack="+script); err != nil {
		return fmt.Errorf("fetch %.12s from %s: %w", commit, from.Dir, err)
	}
	return nil
}

// Quote spells words for a shell.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
