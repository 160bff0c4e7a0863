package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A firing is one run's part in a loop: the precheck, or an attempt at the work.
type firing struct {
	*Wrapper
	loop   loop.Loop
	record loop.Record
}

func (w *Wrapper) firing(key string) (f firing, err error) {
	f.Wrapper = w
	if f.loop, err = loop.Load(w.Crew, loop.NameOf(key)); err != nil {
		return f, err
	}
	if f.record, err = f.loop.Record(w.Board, w.Run.Claimed); err != nil {
		return f, err
	}
	return f, f.settle()
}

func (f *firing) settle() error { return f.loop.State.Settle(f.record, f.Run.ID) }

// cell is the cell in dir, with a copy of the state folder from.
func (f *firing) cell(dir, from string) (Cell, error) {
	cell, err := f.Cell(dir)
	if err != nil {
		return cell, err
	}
	state, once := f.loop.State.Of(f.Run.ID), f.loop.State.Once()
	if world.Previewing() { // the real records must not learn of what was only tried
		once = f.temp + "/once"
		err = durable.Copy(f.loop.State.Once(), once, 0)
	}
	cell.policy.Read = append(cell.policy.Read, f.loop.Dir, f.loop.Repo)
	env := []string{loop.NameVar + "=" + f.loop.Name, loop.DirVar + "=" + f.loop.Dir, loop.StateVar + "=" + state, loop.OnceVar + "=" + once}
	return cell.with(env, []string{state, once}), errors.Join(err, durable.Copy(from, state, 0))
}

// script runs the precheck or the check, if there is one. A nil stdout goes to the log, as stderr
// does. The ending has an outcome only if the script failed.
func (f *firing) script(ctx context.Context, cell Cell, name, stdin string, stdout io.Writer) task.Ending {
	argv, err := f.loop.Script(name, f.temp)
	secrets, unset := f.Secrets.Grant("the loop "+f.loop.Name, f.loop.Secrets)
	if err = errors.Join(err, unset); err != nil {
		return Failed(err)
	} else if argv == nil {
		return task.Ending{}
	}
	out, err := f.openLog(name + ".log")
	if err != nil {
		return Failed(err)
	}
	cmd := proc.Command{Argv: argv, Stdin: strings.NewReader(stdin), Stdout: out, Timeout: f.loop.Timeout.Duration}
	if stdout != nil {
		cmd.Stdout, cmd.Stderr = stdout, out
	}
	exit, err := f.exec(ctx, cell.with(slices.Concat(secrets, f.loop.ScriptEnv()), f.loop.Writable), cmd)
	switch err = errors.Join(err, out.Close()); {
	case err != nil:
		return Failed(err)
	case exit.OK():
		return task.Ending{}
	}
	e := task.Ending{Outcome: task.OutFailed, Cause: fmt.Sprintf("the %s of the loop %s %s", name, f.loop.Name, exit), Evidence: out.tail.String()}
	if exit.Stopped {
		e.Outcome = task.OutStopped
	}
	return e
}

// perform is the step of a role doing a loop's work. Each attempt starts from the state that the
// precheck left, and only one that passes the loop's check is kept.
func (w *Wrapper) perform(ctx context.Context) task.Ending {
	f, err := w.firing(w.Task.Key)
	if err != nil {
		return Unfit(task.Only(w.Task.ID), err)
	}
	draft := f.loop.State.Of(f.record.Draft)
	if _, err := os.Stat(draft); err != nil || f.record.Task != w.Task.ID {
		return Failed(fmt.Errorf("its firing is over; cancel it, and use `loop-wrap run %s`", f.loop.Name))
	}
	cell, err := f.cell(w.Crew.WorkDir(w.Task.ID), draft)
	if err != nil {
		return Unfit(task.Only(w.Task.ID), err)
	}
	e := w.work(ctx, cell)
	if e.Outcome != task.OutDone {
		return e
	}
	var checked task.Ending
	if !world.Rehearsing() || w.Run.Model == "" { // a stand-in does nothing that could pass
		checked = f.script(ctx, cell, loop.Check, w.said, nil)
	}
	if checked.Outcome == "" {
		if err := f.loop.State.Seal(w.Run.ID); err != nil {
			checked = Failed(err)
		}
	}
	if checked.Outcome != "" {
		e.Outcome, e.Cause, e.Evidence = checked.Outcome, checked.Cause, checked.Evidence
		return e
	}
	w.AtEnd = f.keepWork
	return e
}

// keepWork ends the firing, unless the task was cancelled meanwhile or must run again.
func (f *firing) keepWork(tx *board.Tx) error {
	if err := tx.Flush(); err != nil {
		return err
	}
	if t, err := tx.Task(f.Task.ID); err != nil || t.Status != task.Done {
		return err
	}
	f.record.Kept, f.record.Draft, f.record.Worked = f.Run.ID, 0, tx.Now
	f.record.Keep(tx, "worked")
	if f.said != "" && !f.loop.Quiet {
		tx.Mail = append(tx.Mail, task.Letter{From: f.Run.Role, To: home.Owner, Subject: f.Task.Title, Body: f.said})
	}
	f.afterEnd = func() error {
		return errors.Join(f.settle(), durable.RemoveTree(f.Crew.WorkDir(f.Task.ID)))
	}
	return nil
}
