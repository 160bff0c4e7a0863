package watch

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

// errUnsure marks a check that could not be made. It is reported, but is no ground for a restart.
var errUnsure = errors.New("cannot tell")

// check returns the first thing that is wrong with w, or nil.
func (d Dog) check(w home.Watch) error {
	owner, err := d.owner(w)
	if err != nil {
		return err
	}
	if w.PIDFile != "" {
		pid, err := living("process", w.PIDFile)
		if err != nil {
			return err
		}
		if err := runsFrom(pid, w.Cwd); err != nil {
			return err
		}
		if owner != 0 && !descends(pid, owner) {
			return fmt.Errorf("process %d does not descend from its owner, process %d", pid, owner)
		}
	}
	return heard(w.HeartbeatFile, w.StaleAfter.Duration)
}

// owner returns the pid of the live owner, or zero where w names none.
func (d Dog) owner(w home.Watch) (int, error) {
	switch {
	case w.AncestorPIDFile != "":
		return living("owner", w.AncestorPIDFile)
	case w.Conversation == "":
		return 0, nil
	}
	c, err := d.conversation(w.Conversation)
	if err == nil && c.PID == 0 {
		err = fmt.Errorf("conversation %s is not running", w.Conversation)
	}
	return c.PID, err
}

// living returns the pid that a file starts with, if that process is alive.
func living(what, file string) (int, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, fmt.Errorf("the %s has no pid file: %w", what, err)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	pid, err := strconv.Atoi(strings.TrimSpace(first))
	if err != nil || pid < 1 {
		return 0, fmt.Errorf("%s holds no pid", file)
	}
	if p, ok := proc.Lookup(pid); !ok || p.Zombie {
		return 0, fmt.Errorf("%s %d is not running", what, pid)
	}
	return pid, nil
}

// runsFrom compares the folders themselves, so that a link to the right one passes and a
// deleted one of the right name does not.
func runsFrom(pid int, dir string) error {
	if dir == "" {
		return nil
	}
	want, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("%w where process %d should run from: %w", errUnsure, pid, err)
	}
	cwd, err := proc.Cwd(pid)
	if err != nil { // most likely the pid has passed to another user's program
		return fmt.Errorf("process %d does not show its folder: %w", pid, err)
	}
	if got, err := os.Stat(cwd); err != nil || !os.SameFile(got, want) {
		return fmt.Errorf("process %d runs from %s, not %s", pid, cwd, dir)
	}
	return nil
}

// descends is also true of the ancestor itself, which may have exec'd the process.
func descends(pid, ancestor int) bool {
	for range 1000 { // the table can change under the walk
		if pid == ancestor {
			return true
		}
		p, ok := proc.Lookup(pid)
		if !ok || p.Parent == 0 {
			break
		}
		pid = p.Parent
	}
	return false
}

func heard(file string, staleAfter time.Duration) error {
	if file == "" {
		return nil
	}
	info, err := os.Stat(file)
	if err != nil {
		return fmt.Errorf("there is no heartbeat: %w", err)
	}
	if age := world.Now().Sub(info.ModTime()); age > staleAfter {
		return fmt.Errorf("the last heartbeat was %s ago", age.Round(time.Second))
	}
	return nil
}
