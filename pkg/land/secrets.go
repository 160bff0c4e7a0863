package land

import (
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"os"

	"nightcrew/pkg/git"
	"nightcrew/pkg/runner"
)

// refuseSecrets keeps a value from secrets.env out of the project's history, unless the file
// held one before. The merge is checked out.
func (l *landing) refuseSecrets(m git.Merge) error {
	if len(l.Secrets) == 0 {
		return nil
	}
	root, err := os.OpenRoot(l.cell.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range m.Paths {
		if info, err := root.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue // deleted, or a link
		}
		if has, err := l.holdsSecret(root.FS(), path); err != nil {
			return err
		} else if !has {
			continue
		}
		if had, _ := l.holdsSecret(l.project.Git.Files(m.Old), path); !had { // an error: the file is new
			return refuse("it writes a value from secrets.env into "+path, "Read the secret from the environment instead.")
		}
	}
	return nil
}

// holdsSecret reports whether redacting a file would change it.
func (l *landing) holdsSecret(files fs.FS, path string) (bool, error) {
	f, err := files.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	before, after := fnv.New64a(), fnv.New64a()
	redacted := runner.Redact(after, l.Secrets)
	_, err = io.Copy(io.MultiWriter(before, redacted), f)
	err = errors.Join(err, redacted.Close())
	return before.Sum64() != after.Sum64(), err
}
