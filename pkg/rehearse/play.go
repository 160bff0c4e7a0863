package rehearse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// play fires every trigger from one time to another: the timers, which it counts, the wake file and the alarm.
func (s *stage) play(ctx context.Context, from, to time.Time, triggers map[string]int) error {
	tick := service.Job{Program: "dispatch"}
	alarms := []time.Time{from}
	for now := from; !now.After(to); {
		jobs := slices.DeleteFunc(slices.Clone(service.Jobs), func(j service.Job) bool {
			return now.Second() != 0 || !slices.Contains(j.Firings(), now.Local().Minute())
		})
		for _, j := range jobs {
			triggers[j.Program]++
		}
		if slices.ContainsFunc(alarms, now.Equal) {
			jobs = append(jobs, tick)
		}
		err := s.fire(ctx, now, jobs...)
		if _, asleep := os.Stat(s.home.WakeFile()); asleep == nil && err == nil {
			err = s.fire(ctx, now, tick)
		}
		if err != nil {
			return err
		}
		alarms = slices.DeleteFunc(append(alarms, s.takeAlarms(now)...), func(t time.Time) bool { return !t.After(now) })
		now = slices.MinFunc(append(slices.Clip(alarms), now.Truncate(time.Minute).Add(time.Minute)), time.Time.Compare)
	}
	return nil
}

// takeAlarms returns the deadlines that ticks have asked for, each as a whole second after now.
func (s *stage) takeAlarms(now time.Time) (alarms []time.Time) {
	text, _ := os.ReadFile(s.path(dispatch.AlarmsFile)) // none were set
	_ = os.Remove(s.path(dispatch.AlarmsFile))
	for word := range strings.FieldsSeq(string(text)) {
		if t, err := time.Parse(time.RFC3339Nano, word); err == nil {
			alarms = append(alarms, now.Add(max(0, t.Sub(now)).Truncate(time.Second)+time.Second))
		}
	}
	return alarms
}

// fire starts jobs at a time, and returns when they and all that they started have exited. All
// inherit one end of a pipe, so the other end tells.
func (s *stage) fire(ctx context.Context, at time.Time, jobs ...service.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	if offset := time.Until(at); offset > s.offset || s.offset == 0 { // a slow job must not set the clock back
		if err := os.WriteFile(s.path("clock"), []byte(offset.String()), 0o600); err != nil {
			return err
		}
		s.offset = offset
	}
	ended, alive, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ended.Close()
	var started []*exec.Cmd
	for _, j := range jobs {
		cmd := s.command(j.Program, j.Args...)
		cmd.Stderr, cmd.ExtraFiles = proc.NewTail(600), []*os.File{alive}
		err, started = errors.Join(err, cmd.Start()), append(started, cmd)
	}
	_ = alive.Close() // nothing was written
	stopped := make(chan error, 1)
	calm := context.AfterFunc(ctx, func() { stopped <- s.command("crew", "stop").Run() })
	for i, cmd := range started {
		// The watchdog exits 1 over what it watches, which a rehearsal cannot keep alive.
		failed, program := cmd.Wait(), jobs[i].Program
		if failed != nil && s.trouble[program] == "" && (program != "watchdog" || cmd.ProcessState.ExitCode() != fault.ExitFailed) {
			s.trouble[program] = fmt.Sprintf("%v: %s", failed, cmd.Stderr)
		}
	}
	_, unread := io.Copy(io.Discard, ended)
	if !calm() {
		return errors.Join(fault.Again("the rehearsal was interrupted"), <-stopped)
	}
	return errors.Join(err, unread)
}

// command is one of the toolkit's programs on the stage.
func (s *stage) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(home.Program(program), args...)
	cmd.Dir = string(s.home)
	cmd.Env = slices.Concat(service.Captured(), s.home.Environ(), world.Inherit("USER", "LOGNAME", "GORACE"), []string{
		"TMPDIR=" + s.path("tmp"), world.ClockVar + "=" + s.path("clock"), world.DryRunVar + "=1", world.StageVar + "=" + s.dir,
		"GOMAXPROCS=1", // thousands of short programs start faster without a second thread to set up
	})
	return cmd
}
