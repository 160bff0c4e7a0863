package health

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

const (
	// keepFor is the life of a run's logs and of a stored conversation.
	keepFor = 30 * day
	minFree = 1 << 30
)

func freeSpace(h home.Home) (int64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(string(h), &disk); err != nil {
		return 0, fmt.Errorf("measure the disk of %s: %w", h, err)
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), nil
}

func (p *pass) checkDisk() error {
	free, err := freeSpace(p.Home)
	// Builds come and go, so it takes twice the space to end the incident.
	if err == nil && (free < minFree || free < 2*minFree && p.was.has("disk")) {
		p.found(finding("disk", "free some space; "+p.Home.Path("cache")+" can go while nothing runs",
			"the disk that holds %s has %d MiB left", p.Home, free>>20))
	}
	return err
}

// eachID calls do for each entry of a folder whose name is an id, and goes on after an error.
func (p *pass) eachID(dir string, do func(id int64) error) (failed error) {
	ids, _ := p.Home.IDs(dir) // no folder, no entries
	for _, id := range ids {
		failed = errors.Join(failed, unlessUnknown(do(id)))
	}
	return failed
}

// checkCheckouts removes the checkouts of done tasks that hold nothing of their own. It names
// those of long finished tasks that it must keep.
func (p *pass) checkCheckouts() error {
	var kept []int64
	err := p.eachID("work", func(id int64) error {
		t, err := p.board.Task(id)
		if err != nil || !t.Status.Finished() || t.Run != 0 || t.Project == "" {
			return err
		}
		dir := p.Home.WorkDir(id)
		spare, err := p.spare(t)
		if spare {
			return p.repair(finding(fmt.Sprint("checkouts.", id), "remove it", "%s is left over from a task whose work has all landed", dir),
				func() error { return durable.RemoveTree(dir) })
		}
		if p.now.Sub(t.Since) > keepFor {
			kept = append(kept, id)
		}
		return err
	})
	if len(kept) > 0 {
		p.found(finding("checkouts", "take what you want from them and remove them; the crew never will",
			"%s keeps checkouts, of tasks that ended over 30 days ago, that may hold work that never landed: %s",
			p.Home.Path("work"), task.Clip(fmt.Sprint(kept), 200)))
	}
	return err
}

// spare reports that a checkout is as its last run saved it, and that this is on the branch. It
// goes by the files' times, which also serves for one that a kill left half removed.
func (p *pass) spare(t task.Task) (bool, error) {
	runs, err := p.board.RunsOf(t.ID)
	var saved *task.Ending
	for _, r := range runs {
		if r.Step == task.StepWork {
			saved = r.Ending
		}
	}
	if t.Status != task.Done || saved == nil || saved.Commit == "" || touched(p.Home.WorkDir(t.ID), saved.Ended) {
		return false, err
	}
	project, known := p.crew.Projects[t.Project]
	if !saved.Changed || !known || t.Landed == "" {
		return !saved.Changed, nil
	}
	return project.Repository().Contains(t.Landed)
}

// touched reports whether any file below dir has changed since a time, or cannot be looked at.
func touched(dir string, since time.Time) bool {
	since = since.Add(time.Millisecond - time.Until(world.Now())) // the board rounds down, and files follow the machine's clock
	return nil != filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		var file unix.Stat_t
		if err == nil && !d.IsDir() {
			err = unix.Lstat(path, &file)
			if time.Unix(file.Ctim.Unix()).After(since) {
				return fs.ErrExist
			}
		}
		return err
	})
}

// dropTranscripts removes what ended runs left behind, and in time their logs and conversations.
func (p *pass) dropTranscripts() error {
	err := p.eachID("runs", func(id int64) error {
		r, err := p.board.Run(id)
		if err != nil || r.Ending == nil {
			return err
		}
		run.Clear(p.crew, id)
		if p.now.Sub(r.Ended) > keepFor {
			return durable.RemoveTree(p.Home.RunDir(id))
		}
		return nil
	})
	return errors.Join(err, p.dropConversations(p.Home.ClaudeDir(), "roles/*/projects/*/[^.]*.jsonl"),
		p.dropConversations(p.Home.ClaudeDir(), "roles/*/session-env/*"),
		p.dropConversations(p.Home.CodexDir(), "roles/*/sessions/*/*/*/[^.]*.jsonl"))
}

// dropConversations removes what is old and matches, with the folder of the same name in which
// Claude Code keeps long outputs. It stays inside the client's folder, where a run may have put links.
func (p *pass) dropConversations(dir, pattern string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	paths, err := fs.Glob(root.FS(), pattern)
	for _, path := range paths {
		if info, gone := root.Lstat(path); gone == nil && p.now.Sub(info.ModTime()) > keepFor {
			err = errors.Join(err, root.RemoveAll(strings.TrimSuffix(path, ".jsonl")), root.RemoveAll(path))
			_ = root.Remove(filepath.Dir(path)) // fails, as it should, unless the folder is empty
		}
	}
	return err
}
