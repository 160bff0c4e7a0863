package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// strikes is how many checks in a row must fail. One alone may have caught a process that was
// starting, or a machine that had just woken.
const strikes = 2

// restartPatience is how long a restart command is waited for. One that still runs is left to.
const restartPatience = 20 * time.Second

// mind checks one watch and takes the next step.
func (d Dog) mind(w home.Watch) error {
	file := stateFile(d.Home, w)
	s := recall(file)
	problem := d.check(w)
	if problem == nil {
		return d.recovered(w, s)
	}
	d.Warn(fmt.Errorf("%s: %w", w.Name, problem))
	if s.Failures++; s.Failures < strikes {
		return s.save(file)
	}
	trouble := d.restart(w, &s, problem)
	if errors.Is(trouble, world.ErrDryRun) {
		d.Warn(trouble)
		return s.save(file)
	}
	var err error
	if trouble != nil && !s.Reported {
		err = d.reportDown(w, problem, trouble)
		s.Reported = err == nil
	}
	err = errors.Join(err, s.save(file))
	if s.Reported {
		d.notify() // on every pass, in case the command failed before
	}
	return err
}

func (d Dog) recovered(w home.Watch, s state) error {
	if s.Failures == 0 {
		return nil
	}
	if s.Reported {
		if err := d.mail(w.Name+" is healthy again", "It passes every check. There is nothing to do."); err != nil {
			return err
		}
		defer d.notify()
	}
	if s.Failures >= strikes {
		defer d.record("watch.recovered", w.Name)
	}
	return state{Restarted: s.Restarted}.save(stateFile(d.Home, w))
}

// restart restarts w if that is due and safe. It returns why the owner must hear, or nil after a
// first restart, whose result the next check will show.
func (d Dog) restart(w home.Watch, s *state, problem error) (trouble error) {
	if s.Restarts > 0 {
		trouble = errors.New("a restart did not help")
	}
	switch {
	case errors.Is(problem, errUnsure):
		return errors.New("nothing is restarted on a check that cannot be made")
	case len(w.Restart) == 0 && w.Conversation == "":
		return errors.New("it has no restart command")
	case !s.cooled(w.Cooldown.Duration, world.Now()):
		return cmp.Or(trouble, errors.New("it failed again soon after a restart"))
	}
	commands, err := d.commands(w)
	if err != nil {
		return fmt.Errorf("it was not restarted: %w", err)
	}
	// Saved first, so that the cooldown holds even if the restart ends this process.
	s.Restarts, s.Restarted = s.Restarts+1, world.Now()
	if err := s.save(stateFile(d.Home, w)); err != nil {
		return fmt.Errorf("it was not restarted: %w", err)
	}
	for _, argv := range commands {
		if err := d.run(w, argv); err != nil {
			err = fmt.Errorf("the restart failed: %s: %w", argv[0], err)
			d.Warn(fmt.Errorf("%s: %w; see %s", w.Name, err, logFile(d.Home, w)))
			d.record("watch.restart_failed", w.Name+": "+err.Error())
			return err
		}
	}
	d.record("watch.restarted", w.Name+": "+problem.Error())
	return trouble
}

func (d Dog) commands(w home.Watch) ([][]string, error) {
	if err := world.Outbound("restart " + w.Name); err != nil {
		return nil, err
	}
	if w.Conversation != "" {
		return d.wake(w.Conversation)
	}
	return [][]string{w.Restart}, nil
}

func (d Dog) run(w home.Watch, argv []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), restartPatience)
	defer cancel()
	return service.Launcher{Home: d.Home}.Revive(ctx, "watch-"+w.Name, logFile(d.Home, w), argv)
}
