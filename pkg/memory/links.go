package memory

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// links lists the names in [[name]], [[name|label]] and [[name#heading]]. Code has none, since
// shell tests and TOML tables look the same.
func (f Fact) links() (names []string) {
	fence := ""
	for line := range strings.Lines(f.prose()) {
		line = strings.TrimSpace(line)
		mark := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case fence != "":
			if strings.HasPrefix(mark, fence) {
				fence = ""
			}
		case len(mark) >= 3 && !strings.Contains(line[len(mark):], "`"):
			fence = mark
		default:
			for i, prose := range strings.FieldsFunc(" "+line, func(r rune) bool { return r == '`' }) {
				if i%2 == 0 {
					names = append(names, linksIn(prose)...)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f Fact) prose() string { return norm.NFC.String(f.Description + "\n" + f.Body) }

func linksIn(prose string) (names []string) {
	for _, rest := range strings.Split(prose, "[[")[1:] {
		name, _, closed := strings.Cut(rest, "]]")
		if end := strings.IndexAny(name, `|#\`); end >= 0 { // in a table, the bar is escaped
			name = name[:end]
		}
		if closed && name != "" && name[0] != ' ' {
			names = append(names, strings.TrimSuffix(strings.TrimSpace(name), suffix))
		}
	}
	return names
}

// Backlinks lists the facts that link to name, whether or not there is such a fact.
func (s Store) Backlinks(name string) (index []Entry, err error) {
	facts, err := s.all()
	target := norm.NFC.String(name)
	for f := range facts {
		if strings.Contains(f.prose(), target) && slices.Contains(f.links(), target) { // the first is much the quicker
			index = append(index, f.brief())
		}
	}
	if err == nil && len(index) == 0 && !s.Has(name) && s.last(name) == 0 {
		return nil, s.missing(name)
	}
	return index, err
}

// Lint finds bad headers, broken links, roles that do not exist, and files that no brief shows.
func Lint(h home.Home) (findings []fault.Finding, err error) {
	s, roles := Of(h), append(h.RoleNames(), home.Owner)
	found := func(kind, file, cause, fix string) {
		findings = append(findings, fault.Finding{Key: "memory:" + kind + ":" + file, Cause: "memory/" + file + ": " + cause, Fix: fix})
	}
	facts, err := s.all()
	if err != nil {
		return nil, err
	}
	for f := range facts {
		file := f.Name + suffix
		if len(f.flaws) > 0 {
			found("header", file, strings.Join(f.flaws, ", and "), "edit the file (`crew-memory --help` shows the form)")
		}
		if f.Role != "" && !slices.Contains(roles, f.Role) {
			found("role", file, fmt.Sprintf("there is no role %q", f.brief().Role), "name one of "+strings.Join(roles, ", "))
		}
		for _, name := range f.links() {
			switch {
			case s.Has(name):
			case s.last(name) > 0:
				found("link:"+name, file, "[["+name+"]] is only in the archive", "restore that fact, or remove the link")
			default:
				found("link:"+name, file, "[["+name+"]] names no fact", "add that fact, or mend the link")
			}
		}
	}
	all, err := entries(string(s))
	for _, e := range all {
		file := e.Name()
		if _, ok := s.nameOf(e); !ok && file != archive && file[0] != '.' && file[0] != '#' && !strings.HasSuffix(file, "~") {
			found("ignored", file, "this is not read", "keep each fact in a file NAME.md, directly in memory/")
		}
	}
	return findings, err
}
