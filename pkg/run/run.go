// Package run is the one supervisor. Agents, checks, landings and the Conductor all go through it.
//
// A run is a row, a lock, a deadline, a log and an outcome. Dispatch claims the row. The wrapper
// takes the run's kernel lock, confirms the claim, does the step, ends its processes, saves its
// files and only then records the ending. A started run whose lock is free has therefore lost its
// wrapper, and whoever takes the lock does the rest in its place (reap.go).
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Wrapper holds one run's lock.
type Wrapper struct {
	Crew  *home.Crew
	Board *board.Board
	Run   task.Run
	// Task is as it was when the run started, or the zero Task.
	Task    task.Task
	Secrets home.Secrets
	// AtEnd, if a step sets it, is called in the transaction that ends the run.
	AtEnd func(*board.Tx) error
	// afterEnd is called once that has committed. said is the client's final text.
	afterEnd   func() error
	said, temp string
}

// A Step does a run's work, and says how it ended. Whatever goes wrong is an ending too.
type Step func(context.Context, *Wrapper) task.Ending

// Supervise carries out a claimed run, and returns it as it ended.
func Supervise(ctx context.Context, c *home.Crew, b *board.Board, id int64, step Step) (task.Run, error) {
	if _, err := b.Run(id); err != nil {
		return task.Run{}, err
	}
	lock, err := lockRun(c.Home, id, 2*time.Second) // a reaper may be having a look
	if errors.Is(err, durable.ErrLocked) {
		return task.Run{}, fault.Again("run %d has a wrapper already", id)
	} else if err != nil {
		return task.Run{}, err
	}
	defer lock.Release()
	w := &Wrapper{Crew: c, Board: b}
	if err := w.confirm(id); err != nil {
		return task.Run{}, err
	}
	defer w.clear()
	proc.Adopt()
	defer w.markChildren()()
	ctx, stop := w.watch(ctx)
	defer stop()

	if world.Rehearsing() && w.Run.Model != "" {
		step = rehearsed(step)
	}
	var ending task.Ending
	if w.Secrets, err = c.Secrets(); err != nil {
		ending = Unfit(task.Team, err)
	} else {
		ending = step(ctx, w)
	}
	err = w.end(ending)
	return w.Run, err
}

// Mark is what a run's processes carry in their environment.
func Mark(h home.Home, id int64) string {
	dir, _ := filepath.EvalSymlinks(string(h)) // a reaper may know the home by another path
	return fmt.Sprint(cmp.Or(dir, string(h)), "#", id)
}

// markChildren marks the git commands that the wrapper itself starts, so that a reaper ends them too.
func (w *Wrapper) markChildren() (undo func()) {
	_ = os.Setenv(proc.MarkVar, Mark(w.Crew.Home, w.Run.ID)) // fails only on a bad name
	return func() { _ = os.Unsetenv(proc.MarkVar) }
}

func (w *Wrapper) load(id int64) (err error) {
	if w.Run, err = w.Board.Run(id); err == nil && w.Run.Task != 0 {
		w.Task, err = w.Board.Task(w.Run.Task)
	}
	return err
}

// Actor is the name under which the run's events are recorded.
func (w *Wrapper) Actor() string {
	if w.Run.Step.ByAgent() {
		return w.Run.Role
	}
	return cmp.Or(w.Run.Program, "crew-land")
}

// confirm records the start, unless the run was reaped or started before.
func (w *Wrapper) confirm(id int64) error {
	return w.Board.Update("", func(tx *board.Tx) error {
		if err := w.load(id); err != nil {
			return err
		}
		if w.Run.Start != nil || w.Run.Ending != nil {
			return fault.Usage("run %d has had its turn; `crew logs %[1]d` shows it", id)
		}
		start := task.Start{Started: tx.Now, Timeout: cmp.Or(w.Run.Allowed, w.Crew.Projects[w.Run.Project].GateTimeout.Seconds())}
		if role, ok := w.Crew.Roles[w.Run.Role]; ok {
			start.Timeout = role.Timeout.Seconds()
			_, start.Charter, _ = w.Crew.Charter(role.Name) // the step reports a missing charter
		}
		var err error
		start.Session, start.Resumed, err = w.session()
		w.record(tx, "started", start)
		return err
	})
}

// session is the role's standing conversation, else the one that the task's last run was cut short in, else a new one.
func (w *Wrapper) session() (id string, resumed bool, err error) {
	switch {
	case w.Run.Model == "" || w.Run.Task == 0:
		return "", false, nil
	case w.Run.Step != task.StepWork:
	case w.Crew.Roles[w.Run.Role].Conversation:
		id, err = w.Board.Conversation(w.Run.Role)
	default:
		id = w.Task.Session
	}
	return cmp.Or(id, uuid.NewString()), id != "", err
}

func (w *Wrapper) record(tx *board.Tx, what string, start task.Start) {
	w.Run.Start = &start
	e := w.Run.Event(what, w.Actor())
	e.Start = &start
	tx.Events = append(tx.Events, e)
}
