package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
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
	c, r := w.Crew, w.Run
	role, byRole := c.Roles[r.Role]
	cell := Cell{confined: c.Confine && (role.Confine || !byRole) || world.DryRun(), home: c.Home}
	if err := sandbox.Available(); err != nil && cell.confined {
		if world.DryRun() {
			err = fmt.Errorf("a dry run confines every script, whatever the settings say: %w", err)
		}
		return cell, err
	}
	cache := c.Path("cache", cmp.Or(r.Project, home.NoProject))
	if err := errors.Join(w.makeTemp(), os.MkdirAll(cache, 0o700), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return cell, err
	}
	user, _ := os.UserHomeDir() // without one there are no credentials to hide there
	cell.policy = sandbox.Policy{
		Write: []string{dir, w.temp, cache},
		Read:  []string{home.ProgramDir(), c.Path("attached")},
		Hide:  append(sandbox.Credentials(user), filepath.Join(user, home.Usual), string(c.Home), c.SecretsFile(), filepath.Dir(w.temp)),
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
