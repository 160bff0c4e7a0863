package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
)

// Install writes the jobs' files, loads them, confirms that they are loaded and asks for a first
// tick. It replaces an earlier installation of the same home, and leaves its runs alone.
func (in Installation) Install() error {
	files, err := in.Files()
	if err != nil {
		return err
	}
	d := in.driver()
	if err := d.reach(); err != nil {
		return err
	}
	lock, err := durable.Acquire(in.Home.LockFile("install"))
	if err != nil {
		return err
	}
	defer lock.Release()
	paths := in.allPaths()
	if _, err := in.remove(paths); err != nil {
		return err
	}
	if err := in.write(files); err != nil {
		return err
	}
	if err := d.load(paths); err != nil {
		return fmt.Errorf("load the timers: %w; mend that and run `crew install` again", err)
	}
	if findings := d.inspect(paths); len(findings) > 0 {
		return errors.New(findings[0].String())
	}
	if in.Manager == Systemd {
		enableLinger()
	}
	return errors.Join(Ticked(in.Home), in.Home.Wake()) // missed ticks count from now
}

// write puts the record first, so that Uninstall finds whatever a crash leaves.
func (in Installation) write(files []File) error {
	record, err := json.MarshalIndent(in, "", "  ")
	if err != nil {
		return err
	}
	if err := durable.Write(recordFile(in.Home), append(record, '\n'), 0o600); err != nil {
		return err
	}
	if err := os.MkdirAll(in.Dir, 0o755); err != nil {
		return err
	}
	for _, f := range files {
		if err := durable.Write(f.Path, []byte(f.Text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// remove unloads and deletes the home's files other than keep. It goes by name rather than by
// Jobs, and so also finds what another version installed.
func (in Installation) remove(keep []string) (removed []string, err error) {
	entries, err := os.ReadDir(in.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	prefix := Prefix(in.Home)
	for _, e := range entries {
		path := filepath.Join(in.Dir, e.Name())
		// A folder holds the user's own drop-ins.
		if strings.HasPrefix(e.Name(), prefix) && !e.IsDir() && !slices.Contains(keep, path) {
			removed = append(removed, path)
		}
	}
	if len(removed) == 0 {
		return nil, nil
	}
	if err := in.driver().unload(removed); err != nil {
		return nil, fmt.Errorf("stop the timers: %w", err)
	}
	return removed, removeFiles(removed...)
}

// Uninstall stops and removes all that Install made for h, which need no longer exist, and
// returns the files that it removed. Under systemd it also stops what the timers launched.
func Uninstall(h home.Home) (removed []string, err error) {
	in, recorded := Installed(h)
	if !recorded {
		in = Installation{Home: h, Manager: Native()}
		if in.Dir, err = in.Manager.dir(); err != nil {
			return nil, err
		}
	}
	if removed, err = in.remove(nil); err != nil {
		return nil, err
	}
	// The record goes before the runs are stopped: each ends with a tick, which must find itself Dismissed.
	if err := removeFiles(recordFile(h)); err != nil {
		return nil, err
	}
	if recorded || len(removed) > 0 {
		err = in.driver().forget()
	}
	return removed, errors.Join(err, removeFiles(tickFile(h)))
}

// Dismissed reports that this process descends from timers that have since been uninstalled.
// A tick must then start nothing, or each run that ends would start the next.
func Dismissed(h home.Home) bool {
	if os.Getenv(timersVar) == "" {
		return false
	}
	_, err := os.Stat(recordFile(h))
	return errors.Is(err, fs.ErrNotExist)
}

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
