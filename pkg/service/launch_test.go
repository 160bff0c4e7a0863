package service_test

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/service"
)

// gate makes a pipe at path, on which `read x <path` waits, and returns what lets it go on.
func gate(t *testing.T, path string) (open func()) {
	t.Helper()
	must(t, syscall.Mkfifo(path, 0o600))
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return func() {
		_, err := f.WriteString("\n")
		must(t, err)
	}
}

func awaitPID(t *testing.T, file string) (pid int) {
	t.Helper()
	await(t, file+" holds a pid", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(read(file)))
		return pid > 0
	})
	return pid
}

func TestLaunchGivesASessionOfItsOwn(t *testing.T) {
	h := newHome(t)
	t.Setenv(service.LauncherVar, "")
	t.Setenv(proc.MarkVar, "the caller's run")
	t.Setenv("KEPT", "kept")
	open, log := gate(t, h.Path("gate")), h.Path("log")
	write(t, log, "earlier\n")
	script := `echo $$ >pid; read x <gate; echo "${CREW_MARK-no mark} $KEPT"; pwd >&2`
	must(t, service.Launcher{Home: h}.Launch("run-1", log, []string{"sh", "-c", script}))

	pid := awaitPID(t, h.Path("pid"))
	if session, err := unix.Getsid(pid); session != pid {
		t.Errorf("process %d is in session %d: %v", pid, session, err)
	}
	open()
	await(t, "it is collected", func() bool { _, ok := proc.Lookup(pid); return !ok })
	if got, want := read(log), "earlier\nno mark kept\n"+string(h)+"\n"; got != want {
		t.Errorf("log is %q, want %q", got, want)
	}
}

func TestLaunchReportsAMissingProgram(t *testing.T) {
	h := newHome(t)
	t.Setenv(service.LauncherVar, "")
	err := service.Launcher{Home: h}.Launch("run-1", h.Path("log"), []string{h.Path("absent")})
	if err == nil || !strings.Contains(err.Error(), "launch run-1") {
		t.Errorf("got %v", err)
	}
}

func TestReviveLeavesACommandThatStaysInTheForeground(t *testing.T) {
	h := newHome(t)
	t.Setenv(service.LauncherVar, "")
	open := gate(t, h.Path("gate"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, service.Launcher{Home: h}.Revive(ctx, "watch-a", h.Path("log"), []string{"sh", "-c", "read x <gate; touch survived"}))
	open()
	await(t, "it carries on", func() bool { return exists(h.Path("survived")) })
}
