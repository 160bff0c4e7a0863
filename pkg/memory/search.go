package memory

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
)

// A Match is a fact that a search found.
type Match struct {
	Entry
	// Line is the first in the body that has one of the words, if any does.
	Line string `json:"line,omitempty"`
	// inEntry counts the words that the name, description, type and role have.
	inEntry int
}

// Search finds the facts that contain every word of the query, in any case and as part of any
// word. Those with more of the words in their line of the index come first.
func (s Store) Search(query string) (matches []Match, err error) {
	wanted := strings.Fields(fold(query))
	if len(wanted) == 0 {
		return nil, fault.Usage("the search is empty; give one word or more")
	}
	facts, err := s.all()
	for f := range facts {
		if m, ok := f.match(wanted); ok {
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.inEntry, a.inEntry) })
	return matches, err
}

func (f Fact) match(wanted []string) (m Match, ok bool) {
	entry, body := fold(f.Entry.String()), fold(f.Body)
	for _, word := range wanted {
		if strings.Contains(entry, word) {
			m.inEntry++
		} else if !strings.Contains(body, word) {
			return m, false
		}
	}
	m.Entry = f.brief()
	for line := range strings.Lines(f.Body) {
		lower := fold(line)
		if slices.ContainsFunc(wanted, func(word string) bool { return strings.Contains(lower, word) }) {
			m.Line = cli.Line(line, MaxDescription)
			break
		}
	}
	return m, true
}

// fold makes texts equal that differ only in case, or in how their accents are encoded.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }
