package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Copy copies a file or a folder with its modes and times, and syncs nothing. Links in the first
// follow levels, of which from itself is one, are replaced by what they lead to. Sockets, FIFOs
// and files that vanish meanwhile are left out.
func Copy(from, to string, follow int) error {
	stat := os.Lstat
	if follow > 0 {
		stat = os.Stat
	}
	info, err := stat(from)
	switch {
	case err != nil:
	case info.IsDir():
		err = copyDir(from, to, follow-1)
	case info.Mode().IsRegular():
		if err = copyFile(from, to, info.Mode().Perm()); err == nil {
			err = os.Chtimes(to, info.ModTime(), info.ModTime())
		}
	case info.Mode().Type() == fs.ModeSymlink:
		var target string
		if target, err = os.Readlink(from); err == nil {
			err = os.Symlink(target, to)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func copyDir(from, to string, follow int) error {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.MkdirAll(to, 0o700)
	}
	for _, e := range entries {
		if err == nil {
			err = Copy(filepath.Join(from, e.Name()), filepath.Join(to, e.Name()), follow)
		}
	}
	return err
}

func copyFile(from, to string, perm fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
