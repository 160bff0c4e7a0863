// Package dispatch fills free slots: a pure plan (decide.go, plan.go), then claiming and launching.
//
// The plan is made and its runs are claimed in one write transaction, so any number of
// dispatchers can work side by side with no lock of their own. A tick takes the wake file first,
// and goes round again if that is back when it is done, so no request is lost.
package dispatch

import (
	"errors"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/run"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Dispatcher ticks for one home.
type Dispatcher struct {
	Home  home.Home
	Board *board.Board
	// Chain has each run tick again when it ends. It is off where the caller stays to do that.
	Chain bool
}

// A Report is how a tick left things.
type Report struct {
	Started []task.Run
	// Live counts the runs that have not ended.
	Live int
	// Due is when the clock alone will let work start. Next also counts what is only tried again
	// in case a person has acted. Each is zero if there is no such time.
	Due, Next time.Time
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Tick reaps dead runs and fills every free slot.
func (d Dispatcher) Tick() (Report, error) {
	var started []task.Run
	for d.Home.Woken(); ; {
		if service.Dismissed(d.Home) {
			return Report{Started: started}, nil
		}
		c, err := d.Home.Crew()
		if err != nil {
			return Report{Started: started}, err
		}
		unreaped := run.Reap(c, d.Board) // one that cannot be reaped must not hold up the rest
		f := filling{preview: world.Previewing()}
		err = d.Board.Update("dispatch", func(tx *board.Tx) error { return f.fill(c, tx) })
		if err == nil {
			err = errors.Join(d.launch(c, f.Started), d.notify(c, &f))
			started = append(started, f.Started...)
		}
		if err != nil || !d.Home.Woken() {
			f.Started = started
			for _, refusal := range f.withheld {
				cli.Warn("dispatch", refusal)
			}
			return f.Report, errors.Join(unreaped, err)
		}
	}
}

// logFile gets what the helpers that a tick launches have to say.
const logFile = "dispatch.log"

// wrapperOf is the program that supervises a run.
func wrapperOf(r task.Run) string {
	switch r.Step {
	case task.StepChore:
		return r.Program
	case task.StepCheck, task.StepLand:
		return "crew-land"
	case task.StepConduct:
		return "conductor-wrap"
	}
	return "agent-wrap"
}

func (d Dispatcher) launch(c *home.Crew, runs []task.Run) (failed error) {
	for _, r := range runs {
		argv := []string{home.Program(wrapperOf(r)), fmt.Sprint("--run=", r.ID), fmt.Sprint("--dispatch=", d.Chain)}
		err := os.MkdirAll(c.RunDir(r.ID), 0o700)
		if err == nil {
			err = launcher(c).Launch(fmt.Sprint("run-", r.ID), c.RunFile(r.ID, run.WrapperLog), argv)
		}
		if err != nil {
			failed = errors.Join(failed, err, run.Abandon(c, d.Board, r, err))
		}
	}
	return failed
}

func launcher(c *home.Crew) service.Launcher { return service.Launcher{Home: c.Home, Limits: c.Limits} }

// notify has the owner's new mail passed on, by a process of its own because that may be slow.
func (d Dispatcher) notify(c *home.Crew, f *filling) error {
	if len(c.Notify) == 0 {
		return nil
	}
	if h, failing := f.view.Holds.Find(desk.NotifyScope, task.KeyUnfit); failing && h.Active(f.view.Now) {
		f.Next = earliest(f.Next, h.Until)
		return nil
	}
	unpassed, err := mail.Unpassed(c.Home)
	if len(unpassed) == 0 || world.Outbound("notify the owner") != nil {
		return err
	}
	if busy, err := durable.Held(c.LockFile("notify")); busy || err != nil { // one is at work; look again when it may be done
		f.Next = earliest(f.Next, f.view.Now.Add(time.Second))
		return err
	}
	return launcher(c).Launch("notify", c.Path(logFile), []string{home.Program("crew-mail"), "notify"})
}
