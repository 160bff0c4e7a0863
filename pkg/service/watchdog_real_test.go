//go:build real

package service_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
	"nightcrew/pkg/standin"
)

// watched installs a home with these settings, and returns what makes one pass of its watchdog's
// service. The timer is stopped, so that the test makes every pass.
func watched(t *testing.T, h home.Home, settings string) (pass func()) {
	t.Helper()
	t.Setenv(home.HomeVar, string(h))
	write(t, h.SettingsFile(), "")
	in := plan(t, h, service.Systemd)
	in.Programs = os.Getenv(builtVar)
	must(t, in.Install())
	systemctl(t, "stop", service.Prefix(h)+"*")
	write(t, h.SettingsFile(), settings)
	return func() { systemctl(t, "start", service.Prefix(h)+"watchdog.service") }
}

func healthy() bool { return exec.Command(os.Getenv(builtVar)+"/watchdog", "--check").Run() == nil }

func TestWhatTheWatchdogRestartsOutlivesItsService(t *testing.T) {
	besideSystemd(t, func() {
		h := newHome(t)
		pass := watched(t, h, `watch.poller = {pid_file = "bot.pid", cwd = ".", restart = ["sh", "-c", "sleep 600 & echo $! >bot.pid"]}`)
		pass()
		pass()
		if !healthy() {
			t.Fatalf("the poller is not running: %s", read(h.Path("watch", "poller.log")))
		}
		pass()
		if ledger := read(h.LedgerFile()); !strings.Contains(ledger, `"watch.restarted"`) || !strings.Contains(ledger, `"watch.recovered"`) ||
			!strings.Contains(ledger, `"actor":"watchdog"`) {
			t.Errorf("the ledger has: %s", ledger)
		}
	}, "watchdog", "watchdog-act", "crew-ledger")
}

type conversation struct {
	PID               int
	SessionID, Status string
}

// theConversation fails if a copy has been made.
func theConversation(t *testing.T) conversation {
	t.Helper()
	var all []conversation
	must(t, json.Unmarshal([]byte(run(t, crewtest.Claude(t), "agents", "--json", "--all")), &all))
	if len(all) != 1 {
		t.Fatalf("want one conversation, got %+v", all)
	}
	return all[0]
}

// startChief starts a real background conversation, with a server that records its pid as the
// Telegram plugin does. It returns the conversation's id, and the file that counts the server's starts.
func startChief(t *testing.T, api *standin.Server) (id, starts string) {
	user, work := os.Getenv("HOME"), folder(t, "chief")
	starts = filepath.Join(user, "starts")
	poller := `mkdir -p ~/.claude/channels/telegram; echo $$ >~/.claude/channels/telegram/bot.pid; echo >>~/starts; while read line; do :; done`
	write(t, user+"/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}},
		"mcpServers": {"poller": {"command": "sh", "args": ["-c", %q]}}}`, work, poller))
	write(t, user+"/.claude/settings.json", fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "made-up",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "MCP_TIMEOUT": "600000"}}`, api.URL))
	run(t, "env", "-C", work, crewtest.Claude(t), "--bg", "--name", "chief", "Say hello.")
	await(t, "the chief has answered", func() bool { return len(api.Requests()) > 0 && theConversation(t).Status == "idle" })
	return theConversation(t).SessionID, starts
}

func TestTheWatchdogWakesARealConversation(t *testing.T) {
	besideSystemd(t, func() {
		id, starts := startChief(t, standin.Start(t, func(standin.Request) standin.Reply { return standin.Say("Hello.") }))
		h, claude := newHome(t), crewtest.Claude(t)
		pass := watched(t, h, fmt.Sprintf("claude.bin = %q\nwatch.chief = {preset = 'telegram', conversation = %q, cooldown = '0s'}", claude, id))
		await(t, "the chief owns its poller", healthy)

		before := read(starts)
		pass()
		pass()
		if !healthy() || read(starts) != before {
			t.Fatal("a check started the plugin")
		}

		for _, harm := range []struct {
			name string
			do   func()
		}{
			{"a stop", func() { run(t, claude, "stop", id) }},
			{"the end of the client's daemon", func() { run(t, claude, "daemon", "stop", "--any") }},
			{"a stranger's poller", func() {
				write(t, os.Getenv("HOME")+"/.claude/channels/telegram/bot.pid", fmt.Sprint(os.Getpid()))
			}},
			{"a crash", func() { must(t, syscall.Kill(theConversation(t).PID, syscall.SIGKILL)) }},
		} {
			old := theConversation(t).PID
			harm.do()
			await(t, harm.name+" shows", func() bool { return !healthy() })
			pass()
			pass()
			await(t, "the chief is back after "+harm.name, func() bool { return theConversation(t).Status == "idle" && healthy() })
			if c := theConversation(t); c.SessionID != id || c.PID == old {
				t.Fatalf("after %s: got %+v, want %s in a new process", harm.name, c, id)
			}
			pass()
		}
	}, "watchdog", "watchdog-act")
}
