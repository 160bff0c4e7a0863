package git

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"nightcrew/pkg/proc"
)

// fileLimit bounds what Files reads into memory.
const fileLimit = 16 << 20

// Files gives the files at a commit, or at the branch of that name, to fs.ReadFile and fs.Stat.
// Links are followed within the commit. Folders can be seen but not listed. A commit that does
// not exist, as on an unborn branch, has no files.
func (r Repo) Files(commit string) fs.FS {
	if commit == r.Branch {
		commit = r.ref() // a tag of the same name would win
	}
	return snapshot{r.git(), commit}
}

// Files is Repo.Files for a checkout.
func (c Checkout) Files(commit string) fs.FS { return snapshot{c.git(), commit} }

type snapshot struct {
	git    command
	commit string
}

func (s snapshot) Open(name string) (fs.File, error) {
	fail := func(err error) (fs.File, error) { return nil, &fs.PathError{Op: "open", Path: name, Err: err} }
	if !fs.ValidPath(name) || strings.Contains(s.commit+name, "\n") {
		return fail(fs.ErrInvalid)
	}
	query := s.commit + ":" + name
	if name == "." {
		query = s.commit + ":"
	}
	out := proc.Head{Limit: fileLimit}
	if err := s.git.input(query+"\n").stream(&out, "cat-file", "--batch=%(objecttype)", "--follow-symlinks"); err != nil {
		return fail(err)
	}
	switch kind, content, _ := bytes.Cut(out.Data, []byte("\n")); string(kind) {
	case "blob":
		return &file{bytes.NewReader(bytes.TrimSuffix(content, []byte("\n"))), path.Base(name), 0o444}, nil
	case "tree":
		return &file{bytes.NewReader(nil), path.Base(name), fs.ModeDir | 0o555}, nil
	}
	return fail(fs.ErrNotExist)
}

// A file is its own fs.FileInfo.
type file struct {
	content *bytes.Reader
	name    string
	mode    fs.FileMode
}

func (f *file) Read(p []byte) (int, error) {
	if f.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: errors.New("is a folder")}
	}
	return f.content.Read(p)
}

func (f *file) Stat() (fs.FileInfo, error) { return f, nil }
func (f *file) Close() error               { return nil }
func (f *file) Name() string               { return f.name }
func (f *file) Size() int64                { return f.content.Size() }
func (f *file) Mode() fs.FileMode          { return f.mode }
func (f *file) ModTime() time.Time         { return time.Time{} }
func (f *file) IsDir() bool                { return f.mode.IsDir() }
func (f *file) Sys() any                   { return nil }
