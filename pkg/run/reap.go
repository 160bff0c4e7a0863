package run

import (
	"errors"
	"fmt"
	"io"
	"os"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// Reap ends the live runs that have lost their wrapper, as that would have: first their
// processes, then their files, then the row.
func Reap(c *home.Crew, b *board.Board) error {
	live, err := b.Live()
	for _, r := range live {
		if lock, ok := seize(c.Home, r); ok {
			w := &Wrapper{Crew: c, Board: b}
			if failed := w.reap(r.ID); failed != nil {
				err = errors.Join(err, fmt.Errorf("reap run %d: %w", r.ID, failed))
			}
			lock.Release()
		}
	}
	return err
}

func (w *Wrapper) reap(id int64) error {
	if err := w.load(id); err != nil || w.Run.Ending != nil { // it ended while we looked
		return err
	}
	defer w.clear()
	if w.Run.Start == nil {
		return w.end(task.Ending{Outcome: task.OutLost, Cause: "its wrapper never started", Usage: task.Unbilled()})
	}
	if err := proc.EndMarked(Mark(w.Crew.Home, id)); err != nil {
		return err
	}
	if err := w.Board.Publish(); err != nil { // waits for a verdict that was being committed
		return err
	}
	const cause = "its wrapper died"
	if w.Run.Task == 0 || !w.Run.Step.ByAgent() {
		return w.end(task.Ending{Outcome: task.OutLost, Cause: cause})
	}
	defer w.markChildren()()
	var err error
	if w.Secrets, err = w.Crew.Secrets(); err != nil {
		return err
	}
	cell, err := w.Cell(w.Crew.WorkDir(w.Task.ID))
	if err != nil {
		return err
	}
	received, err := w.mail()
	if err != nil {
		return err
	}
	result := w.reread()
	result.Failure, result.Cause = task.OutLost, cause
	e := w.conclude(cell, result, received)
	e.Conflicted = w.Task.Conflicted
	if w.Task.Kind == task.Loop && e.Outcome == task.OutDone { // its check has not passed
		e.Outcome = task.OutLost
	}
	return w.end(e)
}

// reread takes the usage and the state of the conversation from a dead run's transcript.
func (w *Wrapper) reread() runner.Result {
	f, err := os.Open(w.Crew.RunFile(w.Run.ID, TranscriptLog))
	if err != nil { // the client was never started
		return runner.Result{Usage: task.Unbilled(), Started: w.Run.Resumed}
	}
	defer f.Close()
	client := runner.New(runner.Request{Role: w.Crew.Roles[w.Run.Role], Session: w.Run.Session, Resume: w.Run.Resumed})
	_, _ = io.Copy(client, f) // what could not be read leaves the cost unknown
	return client.Result(proc.Exit{Stopped: true}, "")
}

// Abandon ends a claimed run whose wrapper could not be launched.
func Abandon(c *home.Crew, b *board.Board, r task.Run, cause error) error {
	w := &Wrapper{Crew: c, Board: b, Run: r}
	return w.end(Unfit(task.Team, cause))
}
