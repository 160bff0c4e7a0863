package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"nightcrew/pkg/home"
)

// The parts of the crew's folder for a client. No run can write to the rest, from which the
// client takes its settings when the owner logs in, unconfined.
const (
	// rolesDir has a configuration folder for each role, with its conversations and all else that the client loads.
	rolesDir = "roles"
	// loginDir is all that roles share. Copies would not do, since a refresh token works once,
	// and neither would one shared file, since each client locks and replaces it from beside.
	loginDir = "login"
)

const codexLogin = "auth.json"

func (r Request) roleDir() string { return filepath.Join(r.ConfigDir, rolesDir, r.Role.Name) }

// makeFolders returns Call.Write, which has the stored login unless a secret replaces that.
func (r Request) makeFolders(stored bool) (dirs []string, err error) {
	dirs = []string{r.roleDir()}
	if stored {
		dirs = append(dirs, filepath.Join(r.ConfigDir, loginDir))
	}
	for _, dir := range dirs {
		err = errors.Join(err, os.MkdirAll(dir, 0o700))
	}
	return dirs, err
}

// loginVar moves Claude Code's credentials, and the lock on them, out of its configuration folder.
func loginVar(configDir string) string {
	return "CLAUDE_SECURESTORAGE_CONFIG_DIR=" + filepath.Join(configDir, loginDir)
}

// makeFolders moves a new login to where roles share it. Codex has no setting for that place, but follows links.
func (c *codex) makeFolders() ([]string, error) {
	r := c.req
	stored := r.Secrets[home.CodexKey] == ""
	dirs, err := r.makeFolders(stored)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{codexLogin, "auth.lock"} {
		if link := filepath.Join(r.roleDir(), name); stored {
			err = errors.Join(err, keepLink(filepath.Join("..", "..", loginDir, name), link))
		} else {
			err = errors.Join(err, os.RemoveAll(link))
		}
	}
	if stored {
		if moved := os.Rename(filepath.Join(r.ConfigDir, codexLogin), filepath.Join(r.ConfigDir, loginDir, codexLogin)); !errors.Is(moved, fs.ErrNotExist) {
			err = errors.Join(err, moved)
		}
	}
	return dirs, err
}

// keepLink leaves a link that is right alone, since another run of the role may be using it.
func keepLink(target, link string) error {
	if has, err := os.Readlink(link); has != target && !errors.Is(err, fs.ErrNotExist) {
		if err := os.RemoveAll(link); err != nil {
			return err
		}
	}
	if err := os.Symlink(target, link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
