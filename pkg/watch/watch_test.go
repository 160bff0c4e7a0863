package watch_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

func TestScripts(t *testing.T) {
	built, bin := crewtest.Programs(t, "watchdog", "watchdog-act"), t.TempDir()
	// Copies, because the watchdog calls the crew-ledger that lies beside it.
	if out, err := exec.Command("cp", "-R", built+"/watchdog", built+"/watchdog-act", "testdata/bin/.", bin).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv(home.HomeVar, filepath.Join(env.WorkDir, "home"))
			env.Setenv(world.ClockVar, filepath.Join(env.WorkDir, "clock"))
			env.Setenv("SHELL_CHECK", filepath.Join(crewtest.Root(), "bench", "testdata", "watchdog.sh"))
			if err := os.Mkdir(filepath.Join(env.WorkDir, "plugin"), 0o755); err != nil {
				return err
			}
			return lifeline(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"end": end, "clock": clock, "inbox": inbox},
	})
}

// lifeline is a pipe that stays open for as long as the script runs.
func lifeline(env *testscript.Env) error {
	path := filepath.Join(env.WorkDir, "lifeline")
	env.Setenv("LIFELINE", path)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	env.Defer(func() { _ = f.Close() })
	return err
}

// end PID_FILE kills a process that the script started, and waits until it is dead.
func end(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	ts.Check(syscall.Kill(pid, syscall.SIGKILL))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	ts.Check(world.Poll(ctx, time.Millisecond, func() (bool, error) {
		p, ok := proc.Lookup(pid)
		return !ok || p.Zombie, nil
	}))
}

// clock OFFSET sets how far the programs' time is ahead.
func clock(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.Getenv(world.ClockVar), []byte(args[0]), 0o600))
}

// inbox COUNT checks how many messages the owner has, and prints them.
func inbox(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := mail.Box(home.Home(ts.Getenv(home.HomeVar)).Mailbox(home.Owner)).All()
	ts.Check(err)
	messages, err := mail.Load(entries)
	ts.Check(err)
	for _, m := range messages {
		_, _ = ts.Stdout().Write([]byte(m.From + ": " + m.Subject + "\n" + m.Body + "\n"))
	}
	if strconv.Itoa(len(messages)) != args[0] {
		ts.Fatalf("the owner has %d messages, want %s: %v", len(messages), args[0], messages)
	}
}

func TestLinksNoSQLite(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "nightcrew/cmd/watchdog", "nightcrew/cmd/watchdog-act").CombinedOutput()
	if err != nil || strings.Contains(string(out), "sqlite") {
		t.Fatalf("the watchdog must work when the board does not: %v\n%s", err, out)
	}
}
