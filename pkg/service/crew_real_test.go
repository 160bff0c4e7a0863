//go:build real

package service_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

// installedCrew sets up a project and a role played by script, and runs `crew install`. The timers
// are stopped, so that whatever happens is owed to the wake file. The script may write to $OUT.
// When the test ends, however busy the crew is, `crew uninstall` must leave nothing.
func installedCrew(t *testing.T, settings, script string) (h home.Home, repo, out string) {
	t.Helper()
	h, repo, out = home.Home(folder(t, awkward)), folder(t, "repo"), folder(t, "out")
	t.Setenv(home.HomeVar, string(h))
	t.Setenv("PATH", os.Getenv(builtVar)+":"+os.Getenv("PATH"))
	run(t, "git", "init", "-b", "main", repo)
	run(t, "git", "-C", repo, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "start")
	run(t, "crew", "init")
	must(t, os.RemoveAll(h.Path("agents")))
	write(t, h.SettingsFile(), fmt.Sprintf("conductor = 'never'\n%s\nprojects.app = {repo = %q, gate = 'true', review = ''}\n", settings, repo))
	write(t, h.Path("agents", "dev", "SYSTEM.md"), "You are dev.")
	write(t, h.Path("agents", "dev", "agent.toml"), fmt.Sprintf(
		"runner = 'command'\ncommand = ['sh', '-c', %q]\nowns = ['**']\nwritable = [%q]\nenv = {OUT = %[2]q}\n", script, out))
	run(t, "crew", "install")
	t.Cleanup(func() {
		run(t, "crew", "uninstall")
		expectNothingLeft(t, h)
	})
	systemctl(t, "stop", service.Prefix(h)+"*.timer")
	settle(t, h)
	return h, repo, out
}

func awaitDone(t *testing.T, id string) {
	t.Helper()
	await(t, "task "+id+" is done", func() bool { return strings.Contains(run(t, "crew-board", "show", id, "--json"), `"status":"done"`) })
}

func TestATaskIsPickedUpOutlivesItsTickAndLands(t *testing.T) {
	besideSystemd(t, func() {
		h, repo, out := installedCrew(t, "", `touch "$OUT/started"; read x <"$OUT/gate"; echo hello >greeting; crew-board done`)
		open := gate(t, out+"/gate")
		id := run(t, "crew-board", "add", "Greet", "--role", "dev")
		added := time.Now()
		await(t, "the agent starts", func() bool { return exists(out + "/started") })
		took := time.Since(added)
		if t.Logf("the agent started %v after the add", took); took > time.Second {
			t.Error("want it within a second")
		}
		settle(t, h)
		open()
		awaitDone(t, id)
		if got := run(t, "git", "-C", repo, "show", "main:greeting"); got != "hello" {
			t.Errorf("main has %q", got)
		}
	}, "...")
}

func TestARetryDoesNotWaitForTheTimer(t *testing.T) {
	besideSystemd(t, func() {
		installedCrew(t, "retry_delay = '2s'", `mkdir "$OUT/failed" && exit 1; echo hello >greeting; crew-board done`)
		awaitDone(t, run(t, "crew-board", "add", "Greet", "--role", "dev"))
	}, "...")
}

func TestABurstOfTasksTripsNoLimit(t *testing.T) {
	besideSystemd(t, func() {
		h, _, out := installedCrew(t, "", `touch "$OUT/started"; crew-board block --reason enough`)
		run(t, "crew", "pause")
		for range 500 {
			run(t, "crew-board", "add", "One of many", "--role", "dev")
		}
		settle(t, h)
		if state := systemctl(t, "show", "--value", "-p", "ActiveState", service.Prefix(h)+"dispatch.path"); state != "active" {
			t.Fatalf("the path unit is %s", state)
		}
		run(t, "crew", "resume")
		await(t, "an agent starts", func() bool { return exists(out + "/started") })
	}, "...")
}

func TestUninstallStopsTheCrewAndKeepsItsWork(t *testing.T) {
	besideSystemd(t, func() {
		h, _, out := installedCrew(t, "retry_delay = '0s'", `echo half >draft; touch "$OUT/started"; read x <"$OUT/gate"`)
		gate(t, out+"/gate")
		run(t, "crew-board", "add", "Draft", "--role", "dev")
		await(t, "the agent starts", func() bool { return exists(out + "/started") })
		run(t, "crew", "uninstall")
		expectNothingLeft(t, h)
		if ledger := read(h.LedgerFile()); strings.Count(ledger, `"run.started"`) != 1 || !strings.Contains(ledger, `"outcome":"stopped"`) {
			t.Errorf("want one run, stopped:\n%s", ledger)
		}
		if got := run(t, "git", "-C", h.WorkDir(1), "show", "HEAD:draft"); got != "half" {
			t.Errorf("the saved work is %q", got)
		}
	}, "...")
}
