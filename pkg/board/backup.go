package board

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
)

// BackupDir holds the board's backups, and the boards that Restore has replaced.
func BackupDir(h home.Home) string { return h.Path("backups") }

// Backups lists the paths of the backups, newest first.
func Backups(h home.Home) (paths []string) {
	names, _ := fs.Glob(os.DirFS(BackupDir(h)), "board-????-??-??.db") // fails only on a bad pattern
	for _, name := range slices.Backward(names) {
		paths = append(paths, filepath.Join(BackupDir(h), name))
	}
	return paths
}

// Backup copies one moment of the board to the day's backup, whole or not at all, while others go
// on writing. It then removes all but the newest keep. Only one may run at a time.
func (b *Board) Backup(now time.Time, keep int) (path string, err error) {
	dir := BackupDir(b.home)
	path, draft := filepath.Join(dir, "board-"+Day(now)+".db"), filepath.Join(dir, ".backup")
	defer discard(draft)
	if err = startDraft(draft); err == nil {
		err = b.exec("VACUUM INTO ?", draft)
	}
	if err == nil {
		err = putInPlace(draft, path)
	}
	if err != nil {
		return "", fmt.Errorf("back up the board to %s: %w", path, err)
	}
	others := slices.DeleteFunc(Backups(b.home), func(other string) bool { return other == path }) // the clock may have been ahead
	for _, old := range others[min(keep-1, len(others)):] {
		err = errors.Join(err, os.Remove(old))
	}
	return path, err
}

// sidecars are the endings of the files that SQLite keeps beside a database.
var sidecars = []string{"-wal", "-shm", "-journal"}

// startDraft makes an empty, private file in place of whatever a kill left there.
func startDraft(draft string) error {
	discard(draft)
	if err := os.MkdirAll(filepath.Dir(draft), 0o700); err != nil {
		return err
	}
	return os.WriteFile(draft, nil, 0o600)
}

func discard(draft string) {
	for _, ending := range append(sidecars, "") {
		_ = os.Remove(draft + ending) // most do not exist
	}
}

// putInPlace publishes a database that nothing has open.
func putInPlace(draft, path string) error {
	f, err := os.Open(draft)
	if err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
}
