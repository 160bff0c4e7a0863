package land

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/git"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

func (l *landing) clone() error {
	if err := durable.RemoveTree(l.cell.Dir); err != nil {
		return err
	}
	return l.cell.Fresh().Clone(l.project.Git)
}

// merge makes the commit that would land, and refuses one that must not.
func (l *landing) merge() (m git.Merge, err error) {
	if err := l.clone(); err != nil {
		return m, err
	}
	fresh := l.cell.Fresh()
	if m, err = fresh.Squash(l.work.Checkout, l.Task.Commit, l.Task.Role, l.message()); err != nil {
		return m, err
	}
	if len(m.Conflicts) > 0 {
		return m, finding{task.Ending{
			Outcome: task.OutConflict, Cause: "it conflicts with " + l.project.Branch + " in " + task.Clip(strings.Join(m.Conflicts, ", "), 200),
		}}
	}
	if unsaved, err := l.work.Unsaved(); len(unsaved) > 0 {
		return m, refuse(unsaved[0], unsaved...)
	} else if err != nil {
		return m, err
	}
	if len(m.Paths) == 0 {
		return m, refuse("it was reported done, but changes nothing")
	}
	if outside := slices.DeleteFunc(slices.Clone(m.Paths), l.Crew.Roles[l.Task.Role].MayChange); len(outside) > 0 {
		return m, refuse(fmt.Sprintf("it changes %s, which %s does not own", outside[0], l.Task.Role),
			append([]string{"Put these back as they are on " + l.project.Branch + ":"}, outside...)...)
	}
	debris, err := fresh.Debris(m)
	if len(debris) > 0 {
		return m, refuse(debris[0], debris...)
	} else if err != nil {
		return m, err
	}
	return m, l.refuseSecrets(m)
}

func (l *landing) message() string {
	t := l.Task
	message := fmt.Sprintf("%s\n\n%s\n\nCrew-Task: %d\nCrew-Commit: %s\n", t.Title, task.Clip(t.Summary, 4000), t.ID, t.Commit)
	if t.Approver != "" {
		message += "Crew-Approved-By: " + t.Approver + "\n"
	}
	return message
}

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
