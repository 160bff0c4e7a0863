package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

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
	repo := git.Repo{Dir: p.Repo, Branch: p.Branch}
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

// Shell runs one of the project's own commands in the cell, with the project's secrets and under
// its gate_timeout. It returns the end of the output.
func (w *Wrapper) Shell(ctx context.Context, c Cell, p Project, logName, script string) (proc.Exit, string, error) {
	if script == "" {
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
	exit, err := w.exec(ctx, c.with(secrets, p.Writable), proc.Command{Argv: []string{"/bin/sh", "-c", script}, Stdout: out, Timeout: p.GateTimeout})
	err = errors.Join(err, out.Close())
	return exit, out.tail.String(), err
}
