package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/sandbox"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// A Cell is where a run's commands execute: a folder, a clean environment and a sandbox.
type Cell struct {
	git.Checkout
	env      []string
	policy   sandbox.Policy
	confined bool
	home     home.Home
}

// Cell makes the cell for commands in dir. They can write there, to the run's temp folder and
// to the project's cache, and of the crew's home they see little else.
func (w *Wrapper) Cell(dir string) (Cell, error) {
	return w.cellWithCache(dir, w.Crew.Path("cache", cmp.Or(w.Run.Project, home.NoProject)))
}

func (w *Wrapper) cellWithCache(dir, cache string) (Cell, error) {
	c, r := w.Crew, w.Run
	role, byRole := c.Roles[r.Role]
	cell := Cell{confined: c.Confine && (role.Confine || !byRole) || world.DryRun(), home: c.Home}
	if err := sandbox.Available(); err != nil && cell.confined {
		if world.DryRun() {
			err = fmt.Errorf("a dry run confines every script, whatever the settings say: %w", err)
		}
		return cell, err
	}
	if err := errors.Join(w.makeTemp(), os.MkdirAll(cache, 0o700), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return cell, err
	}
	cell.policy = sandbox.Policy{
		Write: []string{dir, w.temp, cache},
		Read:  []string{home.ProgramDir(), c.Path("attached")},
		Hide:  append(ownersSecrets(), string(c.Home), c.SecretsFile(), filepath.Dir(w.temp)),
	}
	cell.policy.Offline = world.DryRun()
	if p, ok := c.Projects[r.Project]; ok {
		cell.policy.Read = append(cell.policy.Read, p.Repo)
	}
	cell.env = slices.Concat(
		slices.DeleteFunc(service.Captured(), func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE") }),
		world.Inherit("USER", "LOGNAME"), w.identity(), git.Environ(w.Actor()),
		[]string{"PATH=" + home.ProgramDir() + ":" + os.Getenv("PATH"), "TERM=dumb", "CI=true"},
		[]string{"TMPDIR=" + w.temp, "TMPPREFIX=" + w.temp + "/zsh"}) // zsh keeps here-documents under the second
	if cell.confined {
		cell.env = append(cell.env, sandbox.CacheEnv(cache)...)
	}
	cell.Dir = dir
	return cell.with(nil, nil), nil
}

// DeployCell is the cell for commands that hold a deploy's secrets, with these further variables.
// It shares no folder with anything that ran unreviewed code: its checkout and its temp folder are
// new, and its cache is one that no agent and no gate can write to.
func (w *Wrapper) DeployCell(p Project, env []string) (Cell, error) {
	w.dropTemp()
	cache := w.Crew.Path("cache", w.Run.Project+".deploy") // which can be no project's name
	cell, err := w.cellWithCache(w.Disposable(), cache)
	if !cell.confined {
		env = append(sandbox.CacheEnv(cache), env...)
	}
	cell.confined = cell.confined && !p.DeployUnconfined
	return cell.with(env, nil), errors.Join(err, durable.RemoveTree(w.Disposable()))
}

// ownersSecrets are the places to hide in the owner's home, which is there even where HOME is not set.
func ownersSecrets() []string {
	dir := os.Getenv("HOME")
	if !filepath.IsAbs(dir) {
		owner, err := user.Current()
		if err != nil {
			return nil
		}
		dir = owner.HomeDir
	}
	return append(sandbox.Credentials(dir), filepath.Join(dir, home.Usual))
}

// Fresh is the cell's checkout without the sandbox, for as long as only git has touched it.
func (c Cell) Fresh() git.Checkout { return git.Checkout{Dir: c.Dir} }

// identity says who is calling.
func (w *Wrapper) identity() []string {
	return slices.Concat(w.Crew.Environ(), world.Environ(), []string{
		home.RoleVar + "=" + w.Run.Role, fmt.Sprint(home.TaskVar, "=", w.Run.Task), fmt.Sprint(home.RunVar, "=", w.Run.ID),
	})
}

// with returns the cell with further variables, and further folders to write to. In a dry run,
// those outside the crew's home can only be read.
func (c Cell) with(env, writable []string) Cell {
	if world.DryRun() {
		c.policy.Read = slices.Concat(c.policy.Read, writable)
		writable = slices.DeleteFunc(slices.Clone(writable), func(path string) bool {
			return !strings.HasPrefix(filepath.Clean(path), string(c.home)+"/")
		})
	}
	c.env, c.policy.Write = slices.Concat(c.env, env), slices.Concat(c.policy.Write, writable)
	c.Wrap = nil
	if policy := c.policy; c.confined {
		c.Wrap = func(argv []string) []string { return policy.Wrap(home.Program("crew-confine"), argv) }
	}
	return c
}

func (c Cell) getenv(name string) (value string) {
	for _, entry := range c.env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// exec supervises cmd in the cell, adding the cell's environment to its own.
func (w *Wrapper) exec(ctx context.Context, c Cell, cmd proc.Command) (proc.Exit, error) {
	select {
	case <-ctx.Done():
		return proc.Exit{Stopped: true}, nil
	default:
	}
	if c.Wrap != nil {
		cmd.Argv = c.Wrap(cmd.Argv)
	}
	cmd.Dir, cmd.Env, cmd.Mark = c.Dir, slices.Concat(c.env, cmd.Env), Mark(w.Crew.Home, w.Run.ID)
	return proc.Run(ctx, cmd)
}

// serveRelay carries out the crew-* commands of the run's processes, as that run.
func (w *Wrapper) serveRelay() (*relay.Server, error) {
	env := append(w.identity(), proc.MarkVar+"="+Mark(w.Crew.Home, w.Run.ID), "TMPDIR="+os.TempDir())
	return relay.Serve(w.temp, append(env, world.Inherit("HOME", "PATH", "TZ")...))
}
