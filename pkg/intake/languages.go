package intake

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// golang reads the first goroutine of a panic or a fatal error, or a stack printed on recovery.
func (p *patterns) golang(recent []string, first string) *stack {
	s := &stack{language: "Go"}
	from := max(0, len(recent)-1)
	for i, line := range slices.Backward(recent) {
		if m := p.goHeading.FindStringSubmatch(line); m != nil {
			from, s.kind = i, "panic"
			if strings.HasPrefix(line, "fatal") {
				s.kind, s.message = "fatal_error", m[1]
			} else if _, cause, ok := strings.Cut(m[1]+m[2], "runtime error: "); ok {
				s.message, _, _ = strings.Cut(cause, " [")
			}
			break
		}
	}
	s.keep(recent[from:]...)
	s.keep(first)
	var function string
	s.take = func(line string) bool {
		if m := p.goCall.FindStringSubmatch(line); m != nil {
			if function = m[1]; function == "panic" { // what came before only handled it
				s.kind, s.own, s.any = cmp.Or(s.kind, "panic"), nil, nil
			}
		} else if m = p.goPlace.FindStringSubmatch(line); m == nil {
			return false
		} else if function != "" && function != "panic" && !strings.HasPrefix(function, "runtime.") {
			s.outward(frame{function: function, file: m[1]}, p.goLibrary.MatchString(function+" "+m[1]))
		}
		s.keep(line)
		return true
	}
	return s
}

// node reads an error's stack, with the properties and causes that are printed after it.
func (p *patterns) node(recent []string, first string) *stack {
	s := &stack{language: "Node"}
	for i, line := range slices.Backward(recent) {
		m := p.nodeHeading.FindStringSubmatch(line)
		if name, _, _ := strings.Cut(line, ": "); m == nil && i == len(recent)-1 && name != line && !p.unsafeName.MatchString(name) {
			m = []string{line, name, "", ""} // a class of the program's own
		}
		if m == nil {
			continue
		}
		if m[1] != "Trace" && !strings.HasSuffix(m[1], "Warning") {
			s.kind, s.message = m[1], m[2]
		}
		if m[1] == "TypeError" || m[1] == "ReferenceError" { // the engine words these, and names what is missing
			s.message += strings.ReplaceAll(m[3], "(reading '", "(reading ")
		}
		s.keep(recent[i:]...)
		break
	}
	inFrames := true
	s.take = func(line string) bool {
		m := p.nodeFrame.FindStringSubmatch(line)
		if inFrames = inFrames && m != nil; inFrames {
			place := m[2] + m[3]
			file, position, _ := strings.Cut(path.Base(place), ":")
			f := frame{function: cmp.Or(m[1], "<anonymous>"), file: file}
			if m[1] == "" && len(s.own) == 0 { // nothing else tells one file's handlers apart
				f.detail = position
			}
			s.outward(f, p.nodeLibrary.MatchString(place))
		} else if line != "}" && !strings.HasPrefix(line, "  ") {
			return false
		}
		s.keep(line)
		return true
	}
	s.take(first)
	return s
}

// maxAside is how many lines of an exception's message may stand between two chained tracebacks.
const maxAside = 6

// maxFrames is how many of a traceback's innermost frames are looked at.
const maxFrames = 100

// A traceback reads Python's chained tracebacks and exception groups as one stack. It has the type
// of the last exception, and the frames of the first that went through the program's own code.
type traceback struct {
	*patterns
	*stack
	// frames are those of the current traceback, outermost first.
	frames          []frame
	raised, chained bool
	// grouped means that the frames so far are a group's, and give way to those of its member.
	grouped bool
	// aside holds what followed the exception, which is kept only if the chain goes on.
	aside []string
}

func (p *patterns) python(first string) *stack {
	t := &traceback{patterns: p, stack: &stack{language: "Python"}}
	t.take = t.next
	t.keep(first)
	return t.stack
}

func (t *traceback) next(line string) bool {
	text, bare := line, strings.TrimSpace(line)
	if rest, grouped := strings.CutPrefix(bare, "| "); grouped {
		text = rest
	}
	switch m := t.pythonFrame.FindStringSubmatch(text); {
	case strings.HasSuffix(text, "Traceback (most recent call last):"):
		if !t.chained {
			return false
		}
		t.raised, t.chained = false, false
	case strings.HasPrefix(text, "During handling of the above"), strings.HasPrefix(text, "The above exception was"),
		strings.HasPrefix(bare, "+-") && strings.Trim(bare, "+- ") != "": // a group's next member
		t.chained = true
	case t.raised:
		t.chained = t.chained && bare == ""
		t.aside = append(t.aside, line)
		return len(t.aside) <= maxAside && t.begin(nil, line) == nil && !t.goHeading.MatchString(line) &&
			(strings.HasPrefix(bare, "|") || !t.nodeHeading.MatchString(line))
	case m != nil:
		t.frames = append(t.frames[max(0, len(t.frames)-maxFrames):], frame{function: cmp.Or(m[2], "<module>"), file: m[1]})
	case strings.HasPrefix(text, " "):
		if n := len(t.frames); n > 0 && t.frames[n-1].detail == "" {
			t.frames[n-1].detail = strings.TrimSpace(text)
		}
	default:
		if m = t.pythonError.FindStringSubmatch(text); m == nil {
			return false
		}
		t.raise(m[1])
	}
	t.keep(append(t.aside, line)...)
	t.aside = nil
	return true
}

func (t *traceback) raise(kind string) {
	t.kind, t.raised = kind, true
	if kind == "KeyboardInterrupt" {
		t.kind = ""
	}
	if len(t.own) == 0 || t.grouped {
		t.own, t.any = nil, nil
		for _, f := range slices.Backward(t.frames) {
			library := t.pythonLibrary.MatchString(f.file)
			if len(t.own) > 0 || kind == "RecursionError" { // only the line that failed counts, and any line may overflow
				f.detail = ""
			}
			t.outward(f, library)
		}
	}
	t.frames, t.grouped = nil, strings.HasSuffix(kind, "ExceptionGroup")
}
