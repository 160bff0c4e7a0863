// Package durable publishes files whole and takes kernel locks. It needs a local file system.
package durable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Write replaces path with data: temporary file, sync, rename, sync of the folder.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteVia(filepath.Dir(path), path, data, perm)
}

// WriteVia is Write with the temporary file in tmp, which must be on the same file system.
func WriteVia(tmp, path string, data []byte, perm fs.FileMode) error {
	if err := renameio.WriteFile(path, data, perm, renameio.WithTempDir(tmp)); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return SyncDir(filepath.Dir(path)) // renameio syncs the file but not its name
}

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

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// RemoveTree deletes a folder, also where a tool such as Go's module cache made parts read-only.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // the second RemoveAll reports what this could not open up
		}
		return nil
	})
	return os.RemoveAll(dir)
}
