package dispatch

import (
	"errors"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/run"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// logFile gets what the helpers that a tick launches have to say.
const logFile = "dispatch.log"

// Wrapper is the program that supervises a run.
func Wrapper(r task.Run) string {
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
		argv := []string{home.Program(Wrapper(r)), fmt.Sprint("--run=", r.ID), fmt.Sprint("--dispatch=", d.Chain)}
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
	lock, err := durable.Try(c.LockFile("notify"), 0)
	if lock.Release(); err != nil { // one is at work; look again when it may be done
		f.Next = earliest(f.Next, f.view.Now.Add(time.Second))
		return ignoreLocked(err)
	}
	return launcher(c).Launch("notify", c.Path(logFile), []string{home.Program("crew-mail"), "notify"})
}
