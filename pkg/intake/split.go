package intake

import (
	"maps"
	"slices"
	"strings"
)

const (
	maxSources = 128
	// lookBack is how many lines may lie between a trace's heading and its first frame.
	lookBack = 30
	// A trace ends at the second tick without a line, and a source is forgotten after a minute.
	quietTicks, forgetTicks = 2, 120
)

// A splitter finds the traces in the lines of several sources.
type splitter struct {
	*patterns
	found   func(trace)
	sources map[string]*source
	// last is the source of the latest prefix, and indent that prefix's width.
	last   string
	indent int
	lines  int
}

// A source is one process.
type source struct {
	recent      []string
	open        *stack
	idle, heard int
}

func newSplitter(found func(trace)) *splitter {
	return &splitter{patterns: compile(), found: found, sources: map[string]*source{}}
}

// unwrap takes off colours, and what journalctl, Docker or kubectl put before a line.
func (s *splitter) unwrap(line string) (name, text string) {
	if strings.Contains(line, "\x1b") {
		line = s.colour.ReplaceAllString(line, "")
	}
	line = strings.TrimRight(line, " \t\r")
	if m := s.prefix.FindStringSubmatch(line); m != nil {
		s.last, s.indent = m[1]+m[2], len(m[0])
		return s.last, line[s.indent:]
	}
	if s.indent > 0 && len(line)-len(strings.TrimLeft(line, " ")) >= min(s.indent, len(line)) { // journalctl indents an entry's further lines
		return s.last, line[min(s.indent, len(line)):]
	}
	s.indent = 0
	return "", line
}

func (s *splitter) add(line string) {
	name, text := s.unwrap(line)
	src := s.sources[name]
	if src == nil {
		if len(s.sources) >= maxSources {
			oldest := s.names()[0]
			s.close(s.sources[oldest])
			delete(s.sources, oldest)
		}
		src = &source{}
		s.sources[name] = src
	}
	s.lines++
	src.idle, src.heard = 0, s.lines
	if src.open != nil && src.open.take(text) {
		return
	}
	s.close(src)
	if src.open = s.begin(src.recent, text); src.open != nil {
		src.recent = nil
	} else {
		src.recent = append(src.recent[max(0, len(src.recent)-lookBack):], text)
	}
}

// names lists the sources, the longest silent first.
func (s *splitter) names() []string {
	return slices.SortedFunc(maps.Keys(s.sources), func(a, b string) int { return s.sources[a].heard - s.sources[b].heard })
}

func (s *splitter) close(src *source) {
	if src.open == nil {
		return
	}
	if t, ok := src.open.trace(); ok {
		s.found(t)
	}
	src.open = nil
}

func (s *splitter) tick() {
	for _, name := range s.names() {
		src := s.sources[name]
		if src.idle++; src.idle >= quietTicks {
			s.close(src)
		}
		if src.idle >= forgetTicks {
			delete(s.sources, name)
		}
	}
}

func (s *splitter) flush() {
	for _, name := range s.names() {
		s.close(s.sources[name])
	}
}
