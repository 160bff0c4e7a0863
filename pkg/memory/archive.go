package memory

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// archive holds NAME/N.md, a text as it was, and NAME/N.why, which says why it was put there.
const archive = "archive"

// A Version is an earlier text of a fact. Numbers count from 1.
type Version struct {
	Number int `json:"version"`
	Entry
	Why string `json:"why"`
}

func (s Store) archived(name string, number int, ending string) string {
	return s.path(archive, name, strconv.Itoa(number)+ending)
}

// last is the number of a fact's newest version in the archive, or zero.
func (s Store) last(name string) (last int) {
	if !usable(name) {
		return 0
	}
	all, _ := entries(s.path(archive, name)) // a folder that cannot be listed fails the write that follows
	for _, e := range all {
		if n, err := strconv.Atoi(strings.TrimSuffix(e.Name(), suffix)); err == nil {
			last = max(last, n)
		}
	}
	return last
}

// Put writes a fact. If there was one of that name, it goes into the archive with why.
func (s Store) Put(f Fact, why string) error { return s.replace(f.Name, []byte(f.String()), why) }

// Forget moves a fact into the archive.
func (s Store) Forget(name, why string) error {
	if err := s.keep(name, why); err != nil {
		return err
	}
	if err := os.Remove(s.file(name)); err != nil {
		return err
	}
	return durable.SyncDir(string(s))
}

// Restore is Put for a version that Old returned, byte for byte. The archive keeps it too.
func (s Store) Restore(name string, number int, why string) error {
	text, err := os.ReadFile(s.archived(name, number, suffix))
	if err != nil {
		return err
	}
	return s.replace(name, text, why)
}

func (s Store) replace(name string, text []byte, why string) error {
	err := makeDir(string(s))
	if err == nil && s.Has(name) {
		err = s.keep(name, why)
	}
	if err != nil {
		return err
	}
	return durable.Write(s.file(name), text, 0o600)
}

func (s Store) keep(name, why string) error {
	text, err := os.ReadFile(s.file(name))
	if err != nil {
		return err
	}
	if err := cmp.Or(makeDir(s.path(archive)), makeDir(s.path(archive, name))); err != nil {
		return err
	}
	number := s.last(name) + 1
	if err := durable.Write(s.archived(name, number, ".why"), []byte(why+"\n"), 0o600); err != nil {
		return err
	}
	return durable.Write(s.archived(name, number, suffix), text, 0o600)
}

func makeDir(dir string) error {
	if err := os.Mkdir(dir, 0o700); errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(dir))
}

// Old reads a version from the archive, the newest if number is zero, and returns its number.
func (s Store) Old(name string, number int) (Fact, int, error) {
	last := s.last(name)
	switch number = cmp.Or(number, last); {
	case last == 0:
		return Fact{}, 0, fault.Usage("the archive has nothing of %q; see `crew-memory list --forgotten`", name)
	case number < 1 || number > last:
		return Fact{}, 0, fault.Usage("%q has no version %d; its newest in the archive is %d", name, number, last)
	}
	f, err := read(name, s.archived(name, number, suffix))
	return f, number, err
}

// History lists a fact's earlier versions, oldest first.
func (s Store) History(name string) (versions []Version, err error) {
	last := s.last(name)
	if last == 0 && !s.Has(name) {
		return nil, s.missing(name)
	}
	for number := 1; number <= last; number++ {
		if f, err := read(name, s.archived(name, number, suffix)); !errors.Is(err, os.ErrNotExist) {
			why, _ := home.ReadFile(s.archived(name, number, ".why")) // a person may have archived it
			versions = append(versions, Version{number, f.brief(), strings.TrimSpace(why)})
		}
	}
	return versions, nil
}

// Forgotten lists the facts that only the archive has, each as it last was.
func (s Store) Forgotten() (index []Entry, err error) {
	all, err := entries(s.path(archive))
	for _, e := range all {
		if s.Has(e.Name()) {
			continue
		}
		if f, number, _ := s.Old(e.Name(), 0); number > 0 { // a version that cannot be read says so
			index = append(index, f.brief())
		}
	}
	return index, err
}
