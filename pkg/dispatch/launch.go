package dispatch

import (
	"errors"
	"fmt"
	"os"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/run"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
)

// logFile gets what the helpers that a tick launches have to say.
const logFile = "dispatch.log"

// Wrapper is the program that supervises a step.
func Wrapper(step task.Step) string {
	switch step {
	case task.StepCheck, task.StepLand:
		return "crew-land"
	case task.StepConduct:
		return "conductor-wrap"
	}
	return "agent-wrap"
}

func (d Dispatcher) launch(c *home.Crew, runs []task.Run) (failed error) {
	for _, r := range runs {
		argv := []string{home.Program(Wrapper(r.Step)), fmt.Sprint("--run=", r.ID), fmt.Sprint("--dispatch=", d.Chain)}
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
	if len(unpassed) == 0 {
		return err
	}
	return launcher(c).Launch("notify", c.Path(logFile), []string{home.Program("crew-mail"), "notify"})
}
