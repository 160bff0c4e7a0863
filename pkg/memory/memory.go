// Package memory keeps the crew's facts: one Markdown file each, in the home's memory folder.
//
// The files are the truth, and people edit them by hand, so a reader takes no lock and makes the
// best of whatever it finds. A writer first copies the text that it replaces or removes into
// archive/NAME/, and then publishes the new file whole. Writers hold the board's lock.
package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

const suffix = ".md"

// A Store is the path of the folder of facts. The folder need not exist.
type Store string

// Of returns a home's store.
func Of(h home.Home) Store { return Store(h.Path("memory")) }

func (s Store) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// file also finds a name whose accents are written apart from their letters, as a Mac may leave them.
func (s Store) file(name string) string {
	if apart := norm.NFD.String(name); apart != name {
		if _, err := os.Lstat(s.path(apart + suffix)); err == nil {
			name = apart
		}
	}
	return s.path(name + suffix)
}

// usable reports whether name stays inside the folder and on one line. It is wider than
// home.ValidName, because people name their files as they like.
func usable(name string) bool {
	return name != "" && name[0] != '.' && len(name+suffix) <= 255 && strings.ToValidUTF8(name, "") == name &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) })
}

// entries lists a folder in order. One that does not exist is empty.
func entries(dir string) ([]fs.DirEntry, error) {
	all, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return all, err
}

// nameOf returns the name of the fact that an entry of the folder holds, if it holds one.
func (s Store) nameOf(e fs.DirEntry) (string, bool) {
	name, ok := strings.CutSuffix(e.Name(), suffix)
	return name, ok && usable(name) && (e.Type().IsRegular() || s.Has(name))
}

func (s Store) names() (names []string, err error) {
	all, err := entries(string(s))
	for _, e := range all {
		if name, ok := s.nameOf(e); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// Has reports whether there is such a fact. The archive does not count.
func (s Store) Has(name string) bool {
	if !usable(name) {
		return false
	}
	info, err := os.Stat(s.file(name))
	return err == nil && info.Mode().IsRegular()
}

// Get reads one fact.
func (s Store) Get(name string) (Fact, error) {
	if !s.Has(name) {
		return Fact{}, s.missing(name)
	}
	return read(name, s.file(name))
}

func (s Store) missing(name string) error {
	if s.last(name) > 0 {
		return fault.Usage("%q is only in the archive; `crew-memory history` lists its versions", name)
	}
	return fault.Usage("no fact %q; look for it with `crew-memory search WORD`", name)
}

// read returns a fact that has a name and says what is wrong, also beside an error.
func read(name, path string) (Fact, error) {
	text, err := home.ReadFile(path)
	if err != nil {
		return Fact{Entry: Entry{Name: name, Description: "(cannot be read)"}, flaws: []string{err.Error()}},
			fmt.Errorf("read the fact %q: %w", name, err)
	}
	return parse(name, text), nil
}

// all reads every fact in turn, in order of name.
func (s Store) all() (iter.Seq[Fact], error) {
	names, err := s.names()
	return func(yield func(Fact) bool) {
		for _, name := range names {
			if f, _ := read(name, s.file(name)); !yield(f) { // one bad file must not hide the rest; Lint names it
				return
			}
		}
	}, err
}
