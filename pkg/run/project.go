package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
)

// A Project is a project's settings and its repository.
type Project struct {
	home.Project
	Git git.Repo
}

// OpenProject checks that a project exists and that its repository and branch do.
func OpenProject(c *home.Crew, name string) (Project, error) {
	p, ok := c.Projects[name]
	if !ok {
		return Project{}, fault.Config("%s has no [projects.%s]; put it back, or cancel its tasks", c.SettingsFile(), name)
	}
	repo := p.Repository()
	if err := repo.Check(); err != nil {
		return Project{}, fmt.Errorf("%s: [projects.%s]: %w", c.SettingsFile(), name, err)
	}
	return Project{p, repo}, nil
}

// Resolve returns p with a gate of "auto" taken from files, if they show one.
func (p Project) Resolve(files fs.FS) Project {
	if p.Gate == home.Auto {
		if setup, gate := home.Detect(files); gate != "" {
			p.Setup, p.Gate = cmp.Or(p.Setup, setup), gate
		}
	}
	return p
}

// fillSubmodules clones the submodules that the owner's repository has on disk, so it needs no
// network and no credentials. If it fails, the log says why, and the gate whether that matters.
const fillSubmodules = `to=$PWD git -C "$1" submodule -q foreach --recursive 'git -C "$to/${displaypath%"$sm_path"}" ` +
	`-c protocol.file.allow=always -c "submodule.$name.url=$PWD" submodule -q update --init -- "$sm_path" || :'`

// Shell runs one of the project's own commands in the cell, with the project's secrets and under
// its gate_timeout. It returns the end of the output.
func (w *Wrapper) Shell(ctx context.Context, c Cell, p Project, logName, script string) (proc.Exit, string, error) {
	argv := []string{"/bin/sh", "-c", script}
	if _, err := os.Lstat(filepath.Join(c.Dir, ".gitmodules")); err == nil {
		argv = []string{"/bin/sh", "-c", fillSubmodules + `; exec /bin/sh -c "$2"`, "sh", p.Repo, script}
	} else if script == "" {
		return proc.Exit{}, "", nil
	}
	secrets, err := w.Secrets.Grant("[projects."+p.Name+"]", p.Secrets)
	if err != nil {
		return proc.Exit{}, "", err
	}
	out, err := w.openLog(logName)
	if err != nil {
		return proc.Exit{}, "", err
	}
	fmt.Fprintf(out, "$ %s\n", script)
	exit, err := w.exec(ctx, c.with(secrets, p.Writable), proc.Command{Argv: argv, Stdout: out, Timeout: p.GateTimeout})
	err = errors.Join(err, out.Close())
	return exit, out.tail.String(), err
}
