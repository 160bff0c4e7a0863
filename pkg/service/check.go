package service

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// Check reports why a home's timers will not fire. A home that never had any has no findings.
func Check(h home.Home) (findings []fault.Finding) {
	if in, ok := Installed(h); ok {
		findings = in.check()
	}
	if f, ok := Silent(h); ok {
		findings = append(findings, f)
	}
	return findings
}

func (in Installation) check() []fault.Finding {
	d := in.driver()
	if err := d.reach(); err != nil {
		return []fault.Finding{{Key: "timers.manager", Cause: err.Error(), Fix: "then run `crew install`"}}
	}
	findings := d.inspect(in.allPaths())
	for _, j := range in.jobs() {
		path := in.view(j).Path
		if _, err := exec.LookPath(path); err != nil {
			findings = append(findings, fault.Finding{
				Key: "timers.program." + j.Program, Cause: "a timer runs " + path + ", which is missing or not executable",
				Fix: "install the toolkit again, then run `crew install`",
			})
		}
	}
	if in.Home.HasChat() && !in.Chat {
		findings = append(findings, fault.Finding{Key: "timers.chat", Cause: "the chat is set up, but its bridge is not installed", Fix: "run `crew install`"})
	}
	if in.Manager == Systemd && !lingers() {
		findings = append(findings, fault.Finding{
			Key: "timers.linger", Cause: "the timers stop when you log out, and do not start at boot",
			Fix: fmt.Sprintf("run `sudo loginctl enable-linger %d`", os.Getuid()),
		})
	}
	return findings
}

func tickFile(h home.Home) string { return h.Path("tick") }

// Ticked notes that a timer has started a tick: the file's time is the clock's, and its text is
// how long the machine had been awake.
func Ticked(h home.Home) error {
	if err := os.WriteFile(tickFile(h), []byte(awake().String()), 0o600); err != nil {
		return fmt.Errorf("note the tick: %w", err)
	}
	now := world.Now()
	return os.Chtimes(tickFile(h), now, now)
}

// Silent reports a scheduler that has missed three ticks, under any manager or cron. Time that
// the machine spent off or asleep does not count. It starts no process.
func Silent(h home.Home) (fault.Finding, bool) {
	const limit = 3*tickMinutes*time.Minute + 30*time.Second // timers are not exact
	info, err := os.Stat(tickFile(h))
	if err != nil {
		return fault.Finding{}, false
	}
	text, _ := os.ReadFile(tickFile(h)) // with no reading, count from boot
	then, _ := time.ParseDuration(string(text))
	quiet := awake()
	if then <= quiet { // else the machine has booted since
		quiet -= then
	}
	if min(quiet, world.Now().Sub(info.ModTime())) <= limit {
		return fault.Finding{}, false
	}
	return fault.Finding{
		Key:   "timers.silent",
		Cause: "the scheduler has missed three ticks; the last was at " + info.ModTime().Format("2006-01-02 15:04"),
		Fix:   "run `crew install` to start the timers again, or `crew uninstall` if you want none",
	}, true
}

// awake is how long the machine has run since boot, without its sleep. It moves with world's clock.
func awake() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(awakeClock, &ts) // fails only for a clock that does not exist
	return time.Duration(ts.Nano()) + time.Until(world.Now()).Round(time.Second)
}
