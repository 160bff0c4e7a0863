package dispatch

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// Loop ticks until after says to stop: at once when a run that it launched ends or a tick is
// asked for, at each deadline, and every second besides, for what touches no wake file.
func (d Dispatcher) Loop(ctx context.Context, after func(Report, error) (stop bool, err error)) error {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	defer signal.Stop(ended)
	poll := time.NewTicker(25 * time.Millisecond)
	defer poll.Stop()
	for ctx.Err() == nil {
		report, err := d.Tick()
		if stop, err := after(report, err); stop || err != nil || world.Previewing() { // a dry run starts nothing to wait for
			return err
		}
		now := world.Now()
		due := now.Add(time.Second)
		if report.Next.After(now) {
			due = earliest(due, report.Next)
		}
		for waiting := true; waiting; {
			select {
			case <-ctx.Done():
				waiting = false
			case <-ended:
				waiting = false
			case <-poll.C:
				left := due.Sub(world.Now())
				waiting = left > 0 && left <= time.Second && !d.Home.Woken() // the clock may be set back
			}
		}
	}
	return nil
}

// AlarmsFile lists, on a rehearsal's stage, the deadlines that its clock must stop at.
const AlarmsFile = "alarms"

// SetAlarm arranges for a tick at the report's next deadline, by a process that waits for it
// and holds the alarm's lock. One that is already waiting learns of the deadline by itself.
func (d Dispatcher) SetAlarm(r Report) error {
	switch {
	case r.Next.IsZero() || world.Previewing():
		return nil
	case world.Rehearsing():
		f, err := os.OpenFile(world.OnStage(AlarmsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		_, err = f.WriteString(r.Next.Format(time.RFC3339Nano) + "\n")
		return errors.Join(err, f.Close())
	}
	if set, err := durable.Held(d.Home.LockFile("alarm")); set || err != nil {
		return err
	}
	return service.Launcher{Home: d.Home}.Launch("alarm", d.Home.Path(logFile), []string{home.Program("dispatch"), "--wait"})
}

// Alarm ticks for as long as a deadline lies ahead, unless another process does.
func (d Dispatcher) Alarm(ctx context.Context) error {
	lock, err := durable.Try(d.Home.LockFile("alarm"), time.Second) // SetAlarm holds it for a moment
	if errors.Is(err, durable.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	err = d.Loop(ctx, func(r Report, err error) (bool, error) { return r.Next.IsZero(), err })
	if lock.Release(); err != nil || ctx.Err() != nil {
		return err
	}
	r, err := d.Tick() // a tick just now may have found the lock taken
	return errors.Join(err, d.SetAlarm(r))
}
