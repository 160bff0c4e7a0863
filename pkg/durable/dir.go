package durable

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteDir makes a folder of files appear whole; one that starts with #! is executable. It never
// replaces a folder, and does nothing if the folder is there with these very files.
func WriteDir(dir string, files map[string]string) error {
	if _, err := os.Stat(dir); err == nil {
		for name, text := range files {
			if has, _ := os.ReadFile(filepath.Join(dir, name)); string(has) != text {
				return fmt.Errorf("make %s: %w", dir, fs.ErrExist)
			}
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(dir), ".new")
	if err != nil {
		return err
	}
	for name, text := range files {
		perm := fs.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			perm = 0o700
		}
		err = cmp.Or(err, Write(filepath.Join(temp, name), []byte(text), perm))
	}
	if err == nil {
		err = os.Rename(temp, dir)
	}
	return cmp.Or(err, os.RemoveAll(temp), SyncDir(filepath.Dir(dir)))
}
