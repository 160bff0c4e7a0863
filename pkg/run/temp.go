package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
)

// makeTemp makes the run's temp folder. It lies outside the home, whose path may be too long for
// the sockets that tools make there, and a link in the run's folder lets a reaper find it.
func (w *Wrapper) makeTemp() (err error) {
	if w.temp != "" {
		return nil
	}
	parent := filepath.Join(os.TempDir(), fmt.Sprint("nightcrew-", os.Getuid()))
	if err := os.Mkdir(parent, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Lstat(parent); err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of your own; remove it, or set TMPDIR", parent)
	}
	w.dropTemp()
	if w.temp, err = os.MkdirTemp(parent, ""); err != nil {
		return err
	}
	return os.Symlink(w.temp, w.Crew.RunFile(w.Run.ID, "tmp"))
}

func (w *Wrapper) dropTemp() {
	link := w.Crew.RunFile(w.Run.ID, "tmp")
	if temp, err := os.Readlink(link); err == nil && durable.RemoveTree(temp) == nil {
		_ = os.Remove(link) // a stale link is harmless
	}
	w.temp = ""
}

// Disposable is where a review or a gate gets its checkout.
func (w *Wrapper) Disposable() string { return w.Crew.RunFile(w.Run.ID, "checkout") }

// clear removes what a run needs only while it lives. The guardian finds what this cannot remove.
func (w *Wrapper) clear() {
	w.dropTemp()
	_ = durable.RemoveTree(w.Disposable())
}

// Clear removes what an ended run left in its folder and the temp folder.
func Clear(c *home.Crew, id int64) {
	w := Wrapper{Crew: c}
	w.Run.ID = id
	w.clear()
}
