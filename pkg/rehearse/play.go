package rehearse

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/sandbox"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// play fires every trigger from one time to another: the timers, the wake file and the alarm.
func (s *stage) play(ctx context.Context, from, to time.Time) (triggers map[string]int, err error) {
	triggers = map[string]int{}
	tick := service.Job{Program: "dispatch"}
	var alarms []time.Time
	for now := from; !now.After(to); {
		jobs := slices.DeleteFunc(slices.Clone(service.Jobs), func(j service.Job) bool {
			return now.Second() != 0 || !slices.Contains(j.Firings(), now.Local().Minute())
		})
		for _, j := range jobs {
			triggers[j.Program]++
			if err := s.fire(ctx, j, now); err != nil {
				return nil, err
			}
		}
		_, asleep := os.Stat(s.home.WakeFile())
		if asleep == nil || now.Equal(from) || slices.ContainsFunc(alarms, now.Equal) {
			if err := s.fire(ctx, tick, now); err != nil {
				return nil, err
			}
		}
		alarms = slices.DeleteFunc(append(alarms, s.takeAlarms(now)...), func(t time.Time) bool { return !t.After(now) })
		now = slices.MinFunc(append(slices.Clip(alarms), now.Truncate(time.Minute).Add(time.Minute)), time.Time.Compare)
	}
	return triggers, nil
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

// fire runs a job at a time, and returns when it and all that it started have exited. They all
// inherit one end of a pipe, so the other end tells.
func (s *stage) fire(ctx context.Context, j service.Job, at time.Time) error {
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
	said := proc.NewTail(600)
	cmd := s.command(j.Program, j.Args...)
	cmd.Stderr, cmd.ExtraFiles = said, []*os.File{alive}
	failed := cmd.Run()
	_ = alive.Close() // nothing was written
	stopped := make(chan error, 1)
	calm := context.AfterFunc(ctx, func() { stopped <- s.command("crew", "stop").Run() })
	_, err = io.Copy(io.Discard, ended)
	if !calm() {
		<-stopped // whatever came of it, nothing runs now
		return fault.Again("the rehearsal was interrupted")
	}
	// The guardian and the watchdog exit 1 when they have found something, which they also record.
	if failed != nil && s.trouble[j.Program] == "" && (j.Program == "dispatch" || cmd.ProcessState.ExitCode() != fault.ExitFailed) {
		s.trouble[j.Program] = fmt.Sprintf("%v: %s", failed, said)
	}
	return err
}

// command is one of the toolkit's programs on the stage. On Linux the kernel keeps it, and all that
// it starts, offline and from writing anywhere else. macOS cannot put one sandbox inside another.
func (s *stage) command(program string, args ...string) *exec.Cmd {
	argv := append([]string{home.Program(program)}, args...)
	if runtime.GOOS == "linux" {
		argv = sandbox.Policy{Write: []string{s.dir}, Offline: true}.Wrap(home.Program("crew-confine"), argv)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = string(s.home)
	cmd.Env = slices.Concat(service.Captured(), s.home.Environ(), world.Inherit("USER", "LOGNAME", "GORACE"), []string{
		"TMPDIR=" + s.path("tmp"), world.ClockVar + "=" + s.path("clock"), world.DryRunVar + "=1", world.StageVar + "=" + s.dir,
	})
	return cmd
}
