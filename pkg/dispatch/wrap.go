package dispatch

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// WrapFlags are the flags by which dispatch starts each of the wrappers.
func WrapFlags(more ...cli.Flag) []cli.Flag {
	return append(more,
		&cli.Int64Flag{Name: "run", Usage: "carry out the `RUN` that dispatch has claimed", DefaultText: "none"},
		&cli.BoolFlag{Name: "dispatch", Usage: "tick afterwards, so that the slot does not wait for the timer"})
}

// Wrap is a wrapper program: it supervises the run that its flags name, or claims one.
func Wrap(c *cli.Context, step run.Step) (r task.Run, err error) {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return r, err
	}
	crew, err := home.FindCrew()
	if err != nil {
		return r, err
	}
	b, err := board.Open(crew.Home)
	if err != nil {
		return r, err
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	r, err = supervise(ctx, c, crew, b, step)
	b.Close()
	if !c.Bool("dispatch") || ctx.Err() != nil { // told to end, as at a shutdown: start nothing further
		return r, err
	}
	if err != nil {
		cli.Warn(c.App.Name, err)
	}
	return r, fmt.Errorf("run dispatch: %w", syscall.Exec(home.Program("dispatch"), []string{"dispatch"}, os.Environ()))
}

func supervise(ctx context.Context, c *cli.Context, crew *home.Crew, b *board.Board, step run.Step) (r task.Run, err error) {
	if c.IsSet("run") {
		r, err = b.Run(c.Int64("run"))
	} else {
		r, err = claimByHand(crew, b, c.Int64("task"), c.App.Name)
	}
	if err != nil {
		return r, err
	}
	if wrapperOf(r) != c.App.Name {
		return r, fault.Usage("run %d is for %s", r.ID, wrapperOf(r))
	}
	return run.Supervise(ctx, crew, b, r.ID, step)
}

// WrapTask is the action of the wrappers that serve a task. It prints the run as it ended.
func WrapTask(step run.Step) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.IsSet("run") == c.IsSet("task") {
			return fault.Usage("give either --task ID or --run ID; see `%s --help`", c.App.Name)
		}
		r, err := Wrap(c, step)
		if err != nil || c.IsSet("run") {
			return err
		}
		if err := cli.JSONLines(cli.Each(r)); err != nil || r.Outcome.Well() {
			return err
		}
		return fmt.Errorf("run %d of task %d: %s: %s", r.ID, r.Task, r.Outcome, r.Cause)
	}
}

// claimByHand claims the next step of one task, or a run of the Conductor.
func claimByHand(c *home.Crew, b *board.Board, id int64, program string) (task.Run, error) {
	if err := run.Reap(c, b); err != nil {
		return task.Run{}, err
	}
	f := filling{preview: world.Previewing()}
	err := b.Update(program, func(tx *board.Tx) (err error) {
		tx.Quiet = true
		if f.view, err = Look(c, b, tx.Now); err != nil {
			return err
		}
		if f.inboxes, err = readInboxes(f.view, tx); err != nil {
			return err
		}
		s, err := f.view.choose(tx, id, program)
		if err != nil {
			return err
		}
		return f.claim(tx, s)
	})
	if len(f.withheld) > 0 {
		return task.Run{}, f.withheld[0]
	}
	if err == nil && len(f.Started) == 0 {
		return task.Run{}, fault.Again("task %d has nothing left to do", id)
	} else if err != nil {
		return task.Run{}, err
	}
	return f.Started[0], nil
}

func (v *View) choose(tx *board.Tx, id int64, program string) (s Start, err error) {
	var wait *Wait
	if id == 0 && program == "conductor-wrap" {
		if s.Run, wait = v.conductor(); wait != nil {
			return s, fault.Again("the conductor is not asked: %s", wait)
		}
		return s, nil
	}
	if s.Task, err = tx.Task(id); err != nil {
		return s, err
	}
	switch s.Run, wait = v.Decide(s.Task); {
	case s.Task.Status.Finished():
		return s, fault.Usage("task %d is %s", id, s.Task.Status)
	case wait != nil:
		return s, fault.Again("task %d waits: %s", id, wait)
	case wrapperOf(s.Run) != program:
		return s, fault.Usage("the next step of task %d is its %s; use `%s --task %[1]d`", id, s.Run.Step, wrapperOf(s.Run))
	}
	return s, nil
}
