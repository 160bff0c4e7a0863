package shift

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/report"
	"nightcrew/pkg/run"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Shift is one `crew run`.
type Shift struct {
	Desk     *desk.Desk
	Progress *report.Progress
	// Until is when agents stop being started, or zero.
	Until time.Time
	// NoWait ends the shift rather than wait out a pause or a delay.
	NoWait bool

	started []int64
	warned  string
}

// Work ticks until only a person can move anything, and prints a summary. On an interrupt it has
// the runs that it started save their work, and they go on with the next shift.
func (s *Shift) Work() error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // Ctrl-C ends a `tee` first, and the runs must still be stopped
	d, began := s.Desk, world.Now()
	c, err := d.Home.Crew()
	if err != nil {
		return err
	}
	if err := d.Attend(s.Until); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, c.Budget)
	if len(c.Projects) == 0 {
		fmt.Fprintln(os.Stderr, "The crew has no project yet; `crew run GOAL` in a repository gives it one.")
	}
	service.StayAwake()
	ctx, restore := cli.Interruptible()
	defer restore()
	err = dispatch.Dispatcher{Home: d.Home, Board: d.Board}.Loop(ctx, s.afterTick)
	interrupted := ctx.Err() != nil
	if restore(); interrupted { // a second Ctrl-C leaves at once, and the wrappers still save
		fmt.Fprintln(os.Stderr, "Stopping the runs, and saving their work.")
		err = errors.Join(awaitEnd(d, s.started), fault.Again("interrupted; the work so far is saved, and `crew run` goes on with it"))
	}
	for _, id := range s.started[max(0, len(s.started)-2*c.Slots):] {
		if err == nil {
			run.AwaitExit(d.Home, id)
		}
	}
	if s.Until.After(world.Now()) {
		err = errors.Join(err, d.Lift(task.KeyUntil))
	}
	if failed := d.Notify(); failed != nil {
		cli.Warn("crew", failed)
	}
	return errors.Join(err, s.Progress.Print(os.Stderr), s.Progress.Summary(os.Stdout, c), s.releases(os.Stdout, began))
}

// afterTick does not leave runs behind over a tick that failed, as one does while crew.toml is being edited.
func (s *Shift) afterTick(r dispatch.Report, failed error) (stop bool, err error) {
	for _, started := range r.Started {
		s.started = append(s.started, started.ID)
	}
	if err := s.Progress.Print(os.Stderr); err != nil || failed == nil {
		return r.Live == 0 && (s.NoWait || r.Due.IsZero()), err
	}
	live, err := s.Desk.Board.Live()
	if err != nil || !slices.ContainsFunc(live, func(r task.Run) bool { return !run.Orphaned(s.Desk.Home, r) }) {
		return true, failed
	}
	if failed.Error() != s.warned {
		s.warned = failed.Error()
		cli.Warn("crew", failed)
	}
	return false, nil
}

// releases writes how each release stands that has moved since a time, or has yet to.
func (s *Shift) releases(w io.Writer, since time.Time) error {
	shipments, err := s.Desk.Board.Shipments()
	for _, ship := range shipments {
		if ship.Stage == task.Queued || ship.Stage == task.Asked || !ship.Since.Before(since.Truncate(time.Millisecond)) {
			fmt.Fprintf(w, "\nDeploy: %s.\n", cli.Line(ship.Summary(), 400))
		}
		if ship.Advance != nil {
			fmt.Fprintf(w, "\nDeploy: %s is approved for when task %d is done; `crew deploy cancel` takes that back.\n", ship.Project, ship.Advance.Task)
		}
	}
	return err
}
