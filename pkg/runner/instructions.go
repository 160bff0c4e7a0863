package runner

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"nightcrew/pkg/home"
)

// The bounds on a project's instructions, which are paid for in every request.
const (
	maxInstructions     = 24 << 10
	maxInstructionFiles = 16
)

const unattended = "You work unattended: nobody will answer a question or approve a denied tool call."

// systemText is the whole system prompt.
func systemText(r Request) string {
	if r.Schema != "" {
		return r.Charter
	}
	return strings.TrimSpace(r.Charter) + "\n\n" + unattended + "\n" + projectInstructions(r.Dir)
}

// projectInstructions gathers CLAUDE.md, AGENTS.md and the files that they import with @path.
// The client cannot be left to it: it would load the project's hooks too, and the files of every
// folder above. What is missing, unreadable or outside dir is left out.
func projectInstructions(dir string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	var (
		out   strings.Builder
		seen  []fs.FileInfo
		room  = maxInstructions
		queue = []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"}
	)
	for ; len(queue) > 0 && len(seen) < maxInstructionFiles; queue = queue[1:] {
		name := queue[0]
		text, cut, info := readHead(root, name, room)
		if info == nil || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		seen, room = append(seen, info), room-len(text)
		fmt.Fprintf(&out, "\n# The project's instructions, from %s\n\n%s\n", name, strings.ToValidUTF8(strings.TrimSpace(text), ""))
		if cut {
			fmt.Fprintf(&out, "[Cut short here. The rest is in %s.]\n", name)
		}
		queue = append(queue, imports(name, text)...)
	}
	return out.String()
}

// readHead returns the start of a regular file, and whether there is more, or no info.
func readHead(root *os.Root, name string, limit int) (head string, cut bool, info fs.FileInfo) {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe must not hang the caller
	if err != nil {
		return "", false, nil
	}
	defer f.Close()
	info, err = f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", false, nil
	}
	text, err := io.ReadAll(io.LimitReader(home.Text(f), int64(limit)+1))
	if err != nil {
		return "", false, nil
	}
	return string(text[:min(len(text), limit)]), len(text) > limit, info
}

// imports lists the @paths outside code fences in the named file, which are relative to it.
func imports(name, text string) (paths []string) {
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		for word := range strings.FieldsSeq(line) {
			if target, ok := strings.CutPrefix(word, "@"); ok && !fenced && !path.IsAbs(target) {
				paths = append(paths, path.Join(path.Dir(name), strings.TrimRight(target, ".,;:)")))
			}
		}
	}
	return paths
}
