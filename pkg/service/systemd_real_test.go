//go:build real

package service_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

// builtVar is set only beside the private manager, and names the folder of the built programs.
const builtVar = "CREW_TEST_BUILT"

// besideSystemd runs the calling test again under scripts/with-systemd, and body in that run,
// with an empty HOME and environment and no network.
func besideSystemd(t *testing.T, body func(), programs ...string) {
	if os.Getenv(builtVar) != "" {
		body()
		return
	}
	built := "none"
	if len(programs) > 0 {
		built = crewtest.Programs(t, programs...)
	}
	cmd := exec.Command(filepath.Join(crewtest.Root(), "scripts", "with-systemd"),
		"env", builtVar+"="+built, os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("failed under systemd: %v", err)
	}
}

func run(t *testing.T, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", argv, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func systemctl(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, append([]string{"systemctl", "--user", "--no-legend"}, args...)...)
}

// settle waits until no tick is wanted or under way.
func settle(t *testing.T, h home.Home) {
	t.Helper()
	await(t, "the ticks end", func() bool {
		state := systemctl(t, "show", "--value", "-p", "ActiveState", service.Prefix(h)+"dispatch.service")
		return !exists(h.WakeFile()) && (state == "inactive" || state == "failed")
	})
}

// scripted installs a home whose dispatch is a script that runs in the home.
func scripted(t *testing.T, script string) service.Installation {
	t.Helper()
	in := plan(t, newHome(t), service.Systemd)
	in.Programs = folder(t, awkward)
	write(t, in.Programs+"/dispatch", "#!/bin/sh\ncd \"$CREW_HOME\" && rm -f wake || exit\n"+script)
	must(t, in.Install())
	settle(t, in.Home)
	return in
}

func expectFiring(t *testing.T, h home.Home) {
	t.Helper()
	if trouble := causes(service.Check(h), "timers.unit"); trouble != "" {
		t.Fatal(trouble)
	}
}

func expectNothingLeft(t *testing.T, h home.Home) {
	t.Helper()
	all := service.Prefix(h) + "*"
	if left := systemctl(t, "list-units", "--all", all) + run(t, "find", os.Getenv("HOME"), os.Getenv("XDG_RUNTIME_DIR"), "-name", "*"+all); left != "" {
		t.Errorf("uninstall left:\n%s", left)
	}
	if _, ok := service.Installed(h); ok || exists(h.Path("tick")) {
		t.Error("uninstall left its records")
	}
}

func TestSystemdHomesCoexistAndLeaveNothing(t *testing.T) {
	besideSystemd(t, func() {
		t.Setenv("PATH", "/opt/"+awkward+":"+os.Getenv("PATH"))
		t.Setenv("ANTHROPIC_API_KEY", "made-up")
		const script = `echo "$* $CREW_LAUNCHER ${PATH%%:*} ${ANTHROPIC_API_KEY-no key}" >seen`
		in, other := scripted(t, script), scripted(t, script)
		must(t, in.Install())
		settle(t, in.Home)
		if got, want := read(in.Home.Path("seen")), "--timer systemd /opt/"+awkward+" no key\n"; got != want {
			t.Errorf("the tick saw %q, want %q", got, want)
		}

		_, err := service.Uninstall(in.Home)
		must(t, err)
		expectNothingLeft(t, in.Home)
		expectFiring(t, other.Home)

		must(t, os.RemoveAll(string(other.Home)))
		_, err = service.Uninstall(other.Home)
		must(t, err)
		expectNothingLeft(t, other.Home)
	})
}

func TestSystemdTimersFireAfterAReboot(t *testing.T) {
	besideSystemd(t, func() {
		h := scripted(t, "touch fired").Home
		timer := service.Prefix(h) + "dispatch.timer"
		systemctl(t, "stop", service.Prefix(h)+"*")
		if got := causes(service.Check(h), "timers"); !strings.Contains(got, timer+" is inactive") || !strings.Contains(got, "log out") {
			t.Errorf("want the stopped timer and the lack of linger, got:\n%s", got)
		}
		systemctl(t, "restart", "timers.target", "paths.target") // as the manager does when it starts
		expectFiring(t, h)

		reschedule := func(schedule string) {
			write(t, filepath.Join(os.Getenv("HOME"), ".config/systemd/user", timer+".d/test.conf"), "[Timer]\nOnCalendar=\n"+schedule)
			systemctl(t, "daemon-reload")
			systemctl(t, "restart", timer)
		}
		reschedule("OnCalendar=2001-01-01")
		if got := causes(service.Check(h), "timers.unit"); got != timer+" is active but has no next firing" {
			t.Errorf("got %q", got)
		}
		must(t, os.Remove(h.Path("fired")))
		reschedule("OnCalendar=*:*:*\nAccuracySec=1ms")
		await(t, "the timer fires", func() bool { return exists(h.Path("fired")) })
	})
}

func TestSystemdLosesNoWake(t *testing.T) {
	besideSystemd(t, func() {
		h := scripted(t, "echo >>ticks; if [ -e again ]; then rm again; echo >wake; touch asked; exit 78; fi; [ ! -e asked ] || touch answered").Home
		write(t, h.Path("again"), "")
		must(t, h.Wake())
		await(t, "a wake during a failing tick brings another", func() bool { return exists(h.Path("answered")) })

		// As fast as systemd will go, for longer than the two seconds of its trigger limit.
		await(t, "a burst has had its ticks", func() bool {
			must(t, h.Wake())
			return len(read(h.Path("ticks"))) > 60
		})
		settle(t, h)
		expectFiring(t, h)
	})
}

func TestSystemdDoesNotSpinOnAMissingProgram(t *testing.T) {
	besideSystemd(t, func() {
		in := scripted(t, "")
		must(t, os.RemoveAll(in.Programs))
		must(t, in.Home.Wake())
		settle(t, in.Home)
		expectFiring(t, in.Home)
	})
}

func TestSystemdLaunchesUnits(t *testing.T) {
	besideSystemd(t, func() {
		h := scripted(t, "").Home
		t.Setenv(service.LauncherVar, "systemd")
		t.Setenv("ANTHROPIC_API_KEY", "made-up")
		launcher, log := service.Launcher{Home: h, Limits: home.Limits{Memory: "1G", CPU: "50%"}}, h.Path("log")
		wrapper := folder(t, awkward) + "/wrapper"
		// On TERM it finds its child still there to be stopped.
		write(t, wrapper, `#!/bin/sh
sleep 600 &
trap 'kill $! && echo saved >&2; exit' TERM
printf '%s\n' "$1|$CREW_HOME|$PWD|$CREW_LAUNCHER|${ANTHROPIC_API_KEY-no key}"
wait`)
		line := strings.Join([]string{awkward, string(h), string(h), "systemd", "no key\n"}, "|")
		for n := 1; n <= 2; n++ {
			must(t, launcher.Launch("alarm", log, []string{wrapper, awkward}))
			await(t, "it has started", func() bool { return strings.Count(read(log), "\n") == n })
		}
		if launcher.Launch("alarm", log, []string{h.SettingsFile()}) == nil {
			t.Error("a program that is not there was launched")
		}

		must(t, plan(t, h, service.Systemd).Install()) // reloading reads the transient units back from text
		got := systemctl(t, "show", "-p", "MemoryMax,CPUQuotaPerSecUSec,OOMPolicy", service.Prefix(h)+"alarm-*")
		for _, want := range []string{"MemoryMax=1073741824", "CPUQuotaPerSecUSec=500ms", "OOMPolicy=continue"} {
			if strings.Count(got, want) != 2 {
				t.Errorf("want %s twice in:\n%s", want, got)
			}
		}

		_, err := service.Uninstall(h)
		must(t, err)
		expectNothingLeft(t, h)
		if got, want := read(log), line+line+"saved\nsaved\n"; got != want {
			t.Errorf("log is %q, want %q", got, want)
		}
	})
}
