package git

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// An Overlap is something of the owner's that a landing must wait for.
type Overlap struct {
	// Dir is the work tree, which may be a linked one.
	Dir string
	// Paths are relative to Dir. There are none when git itself is busy there.
	Paths []string
	// Why gives the cause, then what to do.
	Why string
}

func (o *Overlap) Error() string {
	if len(o.Paths) == 0 {
		return o.Dir + ": " + o.Why
	}
	return fmt.Sprintf("%s: %s: %s", o.Dir, strings.Join(some(o.Paths), ", "), o.Why)
}

// some shortens a list to what a person or a model would read.
func some(items []string) []string {
	const shown = 20
	if len(items) <= shown {
		return items
	}
	return append(items[:shown:shown], fmt.Sprintf("and %d more", len(items)-shown))
}

// overlap returns an *Overlap if going from old to next would touch anything uncommitted.
func (s site) overlap(old, next string) error {
	changes, err := s.git.changes(old, next)
	if err != nil {
		return err
	}
	edited, err := s.edited()
	if err != nil {
		return err
	}
	paths, err := s.hiddenEdits(changes)
	if err != nil {
		return err
	}
	changed, folders := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		changed[c.path] = true
		for _, parent := range parents(c.path) {
			folders[parent] = true
		}
	}
	for name, status := range edited {
		unmerged := strings.Contains(status, "U") || status == "AA" || status == "DD" // stops any merge
		if unmerged || changed[name] || folders[name] || slices.ContainsFunc(parents(name), func(p string) bool { return changed[p] }) {
			paths = append(paths, name)
		}
	}
	paths = append(paths, s.untracked(changes)...)
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	return &Overlap{s.dir, slices.Compact(paths), "finished work would overwrite what is not committed here; commit, stash or move it"}
}

// edited maps each tracked path that differs from HEAD, staged or not, to its two status letters.
func (s site) edited() (map[string]string, error) {
	records, err := s.git.list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
	edited := map[string]string{}
	for _, record := range records {
		edited[record[3:]] = record[:2]
	}
	return edited, err
}

// hiddenEdits finds the edits that assume-unchanged and skip-worktree keep out of the status.
func (s site) hiddenEdits(changes []change) (paths []string, err error) {
	records, err := s.git.list("ls-files", "-v", "-z")
	if err != nil {
		return nil, err
	}
	hidden := map[string]bool{}
	for _, record := range records {
		if record[0] != 'H' {
			hidden[record[2:]] = true
		}
	}
	for _, c := range changes {
		if !hidden[c.path] || c.old.absent() || c.old.mode == modeGitlink {
			continue
		}
		committed, err := s.content(c.path, c.old)
		if err != nil {
			return nil, err
		}
		if found, ok := s.read(c.path); ok && !bytes.Equal(found, committed) {
			paths = append(paths, c.path)
		}
	}
	return paths, nil
}

// untracked finds what stands, ignored or not, where the changes put something new.
func (s site) untracked(changes []change) (paths []string) {
	tracked := map[string][]string{}
	for _, c := range changes {
		if folded := strings.ToLower(c.path); !c.old.absent() {
			tracked[folded] = append(tracked[folded], c.path)
		}
	}
	note := func(name string) {
		// Where the file system ignores case, a tracked file also answers to its new spelling.
		if !slices.ContainsFunc(tracked[strings.ToLower(name)], func(t string) bool { return sameFile(s.path(t), s.path(name)) }) {
			paths = append(paths, name)
		}
	}
	for _, c := range changes {
		replacesSubmodule := c.old.mode == modeGitlink && c.next.mode != modeGitlink && !c.next.absent()
		if !c.old.absent() && !replacesSubmodule {
			continue
		}
		if blocker := s.firstFile(c.path); blocker != "" {
			note(blocker)
			continue
		}
		// Nothing is there, or a folder. Git itself refuses one that cannot be read.
		_ = fs.WalkDir(os.DirFS(s.path(c.path)), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				note(path.Join(c.path, name))
			}
			return err
		})
	}
	return paths
}

// firstFile returns whichever of name's parents, or name itself, is there and is not a folder.
func (s site) firstFile(name string) string {
	for _, step := range append(parents(name), name) {
		if info, err := os.Lstat(s.path(step)); err == nil && !info.IsDir() {
			return step
		}
	}
	return ""
}

// parents returns "a" and "a/b" for "a/b/c".
func parents(name string) (folders []string) {
	for i := range len(name) {
		if name[i] == '/' {
			folders = append(folders, name[:i])
		}
	}
	return folders
}

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
