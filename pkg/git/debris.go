package git

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Debris gives the reasons why m must not land: conflict markers that it adds, dependency folders
// that the branch does not track already, nested repositories that are not submodules, and moves of those that are.
func (c Checkout) Debris(m Merge) ([]string, error) {
	if m.New == "" {
		return nil, nil
	}
	g := c.git()
	var (
		vendored   []string
		submodules map[string]bool
		err        error
	)
	if slices.ContainsFunc(m.changes, func(c change) bool { return dependencyFolder(c.path) != "" }) {
		vendored, err = g.vendored(m.Old)
	}
	if err == nil && slices.ContainsFunc(m.changes, func(c change) bool { return c.next.mode == modeGitlink }) {
		submodules, err = g.submodules("--blob=" + m.New + ":.gitmodules")
	}
	if err != nil {
		return nil, err
	}
	reasons := map[string]bool{}
	for _, c := range m.changes {
		folder := dependencyFolder(c.path)
		switch {
		case folder != "" && c.old.absent() && !slices.Contains(vendored, folder):
			reasons[folder+" holds dependencies or a cache; take it out with `git rm -r --cached` and ignore it"] = true
		case path.Base(c.path) == "pyvenv.cfg" && c.old.absent():
			reasons[path.Dir(c.path)+" is a Python environment; take it out with `git rm -r --cached` and ignore it"] = true
		case c.next.mode == modeGitlink && c.old.mode == modeGitlink: // its commit may exist only in the task's checkout
			reasons[c.path+changedSubmodule] = true
		case c.next.mode == modeGitlink && !submodules[c.path]:
			reasons[c.path+" is a nested repository that .gitmodules does not list; commit its files, or remove it"] = true
		}
	}
	var markers markerScan
	// With --text, an attribute such as "package-lock.json -diff" hides nothing.
	if err := g.diff(&markers, m.Old+".."+m.New, "--text", "--unified=0", "--output-indicator-new=!"); err != nil {
		return nil, err
	}
	return some(append(slices.Sorted(maps.Keys(reasons)), markers.reasons...)), nil
}

const changedSubmodule = " is a submodule, which the crew cannot change; put it back, and say in your verdict what it needs"

// Unsaved gives the reasons why a task's saved commit is not all of its work: submodules whose
// tracked files were edited, which no commit of the checkout holds.
func (c Checkout) Unsaved() (reasons []string, err error) {
	if !exists(filepath.Join(c.Dir, ".gitmodules")) {
		return nil, nil
	}
	changes, err := c.git().rawDiff("diff-files", "--ignore-submodules=untracked")
	for _, c := range changes {
		if c.next.mode == modeGitlink {
			reasons = append(reasons, c.path+changedSubmodule)
		}
	}
	return some(reasons), err
}

// isMarker leaves out "=======", which is also how Markdown underlines a heading.
func isMarker(line []byte) bool {
	word, _, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\r")), []byte(" "))
	return string(word) == "<<<<<<<" || string(word) == ">>>>>>>"
}

// markerScan reads a patch with no context, whose added lines start with "!" so that none can
// pass for a header. It notes each file's first marker, and holds only the start of one line.
type markerScan struct {
	line    []byte
	file    string // "" once reported
	number  int
	reasons []string
}

func (s *markerScan) Write(p []byte) (int, error) {
	const longestHeader = 8192
	for piece := range bytes.Lines(p) {
		text, ended := bytes.CutSuffix(piece, []byte("\n"))
		s.line = append(s.line, text[:min(len(text), longestHeader-len(s.line))]...)
		if ended {
			s.scan(s.line)
			s.line = s.line[:0]
		}
	}
	return len(p), nil
}

func (s *markerScan) scan(line []byte) {
	switch {
	case bytes.HasPrefix(line, []byte("+++ ")):
		s.file = strings.Replace(strings.TrimSuffix(string(line[4:]), "\t"), "b/", "", 1)
	case bytes.HasPrefix(line, []byte("@@ ")):
		_, added, _ := strings.Cut(string(line), "+")
		_, _ = fmt.Sscanf(added, "%d", &s.number) // git always gives the number
	case bytes.HasPrefix(line, []byte("!")):
		if s.file != "" && isMarker(line[1:]) {
			s.reasons = append(s.reasons, fmt.Sprintf("%s:%d has a conflict marker; resolve the conflict, or indent a marker that is meant", s.file, s.number))
			s.file = ""
		}
		s.number++
	}
}
