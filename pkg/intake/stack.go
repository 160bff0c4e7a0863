package intake

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

const (
	// A long trace keeps this many lines of each end: Go and Node put the cause first, Python last.
	keptLines = 30
	maxShown  = 300
	maxText   = 5000
	// signedFrames is two, so that a helper which fails for every caller does not make them one crash.
	signedFrames = 2
)

// A trace is a stack that was read to its end.
type trace struct{ signature, title, text string }

// A frame has no line number and no folder, which change from one release to the next.
type frame struct {
	function, file string
	// detail tells apart the crashes within one function, where the language allows.
	detail string
}

// A stack is a trace that is being read.
type stack struct {
	language string
	// kind is the error's type, and message as much of its text as is the same each time.
	kind, message string
	// take reads the next line, unless that is no part of the trace.
	take func(line string) bool
	// own holds the innermost frames of the program's own code, and any those of all code.
	own, any []frame
	lines    []string
	omitted  int
}

// begin returns the stack that starts at line, or nil.
func (p *patterns) begin(recent []string, line string) *stack {
	switch {
	case strings.HasSuffix(line, "Traceback (most recent call last):"):
		return p.python(line)
	case strings.HasPrefix(line, "goroutine ") && p.goroutine.MatchString(line):
		return p.golang(recent, line)
	case strings.Contains(line, "at ") && p.nodeFrame.MatchString(line):
		return p.node(recent, line)
	}
	return nil
}

func (s *stack) keep(lines ...string) {
	for _, line := range lines {
		if s.lines = append(s.lines, line); len(s.lines) > 2*keptLines {
			s.lines, s.omitted = slices.Delete(s.lines, keptLines, keptLines+1), s.omitted+1
		}
	}
}

// outward adds the caller of the frames so far.
func (s *stack) outward(f frame, library bool) {
	f.file = path.Base(strings.ReplaceAll(f.file, `\`, "/"))
	add := func(to []frame) []frame {
		if len(to) == signedFrames || slices.Contains(to, f) {
			return to
		}
		return append(to, f)
	}
	s.any = add(s.any)
	if !library {
		s.own = add(s.own)
	}
}

func (s *stack) trace() (t trace, ok bool) {
	frames := s.own
	if len(frames) == 0 {
		frames = s.any
	}
	if s.kind == "" || len(frames) == 0 {
		return t, false
	}
	p := compile()
	name := func(text string) string { return cli.Line(p.unsafeName.ReplaceAllString(text, "_"), 60) }
	t.title = fmt.Sprintf("Fix the %s %s in %s (%s)", s.language, name(s.kind), name(path.Base(frames[0].function)), name(frames[0].file))
	parts := []string{s.language, s.kind, strings.Join(strings.Fields(p.variable.ReplaceAllString(s.message, "")), " ")}
	for _, f := range frames {
		parts = append(parts, fmt.Sprint(f))
	}
	slices.Sort(parts) // functions that call each other without end overflow in either
	t.signature = fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
	if s.omitted > 0 {
		s.lines = slices.Insert(s.lines, keptLines, fmt.Sprintf("[%d lines left out]", s.omitted))
	}
	t.text = strings.TrimRight(strings.Join(s.lines, "\n"), "\n")
	return t, true
}

// excerpt makes a trace fit to store between fences. It redacts first, as a secret that was cut would not be found.
func excerpt(text string, secrets home.Secrets) string {
	text = compile().secret.ReplaceAllString(runner.RedactText(cli.Printable(text), secrets), "$1$3$4[redacted]$2")
	lines := strings.Split(strings.ReplaceAll(text, "``", "''"), "\n")
	for i, line := range lines {
		lines[i] = task.Clip(line, maxShown)
	}
	if text = strings.Join(lines, "\n"); len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText/2]+"\n[cut]\n"+text[len(text)-maxText/2:], "")
	}
	return text
}
