package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
)

// manifest lists what is ours under a prefix. Nothing else there is ever replaced or removed.
const manifest = "lib/nightcrew/manifest"

// install makes the files, and no others, what is ours under prefix: with none, it uninstalls.
// The manifest names a file before it is made and until it is gone, so an interrupted install
// can be repeated or undone.
func install(prefix string, files tree) error {
	if prefix == "" {
		return fault.Usage("the prefix is empty; set PREFIX, as in PREFIX=/usr/local")
	}
	listed, err := os.ReadFile(filepath.Join(prefix, manifest))
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		fmt.Fprintf(os.Stderr, "Nightcrew is not installed in %s.\n", prefix)
		return nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ours := strings.Fields(string(listed))
	for _, name := range files.paths() {
		if slices.Contains(ours, name) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(prefix, name)); err == nil {
			return fault.Config("%s is not from `make install`; move it away, or choose another PREFIX", filepath.Join(prefix, name))
		}
		ours = append(ours, name)
	}
	if err := record(prefix, ours); err != nil {
		return err
	}
	if err := files.write(prefix); err != nil {
		return err
	}
	for _, name := range ours {
		if _, kept := files[name]; kept {
			continue
		}
		if err := os.Remove(filepath.Join(prefix, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(files) > 0 {
		fmt.Fprintf(os.Stderr, "Installed in %s; put %s on PATH.\n", prefix, filepath.Join(prefix, "bin"))
		return record(prefix, files.paths())
	}
	return os.RemoveAll(filepath.Join(prefix, filepath.Dir(manifest)))
}

func record(prefix string, names []string) error {
	return tree{manifest: text([]byte(strings.Join(names, "\n") + "\n"))}.write(prefix)
}

// write renames each file into place, so that a program that is running keeps its old file, and
// one that starts meanwhile gets a whole one.
func (t tree) write(prefix string) error {
	for _, name := range t.paths() {
		path, f := filepath.Join(prefix, name), t[name]
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && f.target != "" {
			err = renameio.Symlink(f.target, path)
		} else if err == nil {
			err = durable.Write(path, f.data, f.mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
