package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

// The installed jobs set these, and they are passed on to what is launched.
const (
	// LauncherVar, when "systemd", has everything launched as a transient unit.
	LauncherVar = "CREW_LAUNCHER"
	// timersVar says that this chain of processes began with an installed job. See Dismissed.
	timersVar = "CREW_TIMERS"
)

// A Manager is what runs the timers.
type Manager string

// The managers that a crew can be installed under.
const (
	Systemd Manager = "systemd"
	Launchd Manager = "launchd"
)

// stopTimeout is how long a wrapper has, after TERM, to end its children and save their work.
const stopTimeout = 90 * time.Second

// A Launcher starts processes that outlive their caller. systemd ends a service's whole control
// group, which a new session does not escape, so under it each gets a transient unit.
type Launcher struct {
	Home   home.Home
	Limits home.Limits
}

// Launch starts argv in the home, and returns once it has been exec'd. Its output is appended to
// the file log. name is such as "run-17" or "alarm", and may recur while an earlier one lives.
func (l Launcher) Launch(name, log string, argv []string) error {
	out, err := openLog(log)
	if err == nil {
		defer out.Close()
		err = l.launch(name, out, argv)
	}
	if err != nil {
		return fmt.Errorf("launch %s: %w", name, err)
	}
	return nil
}

func (l Launcher) launch(name string, log *os.File, argv []string) error {
	if !underSystemd() {
		cmd, _, err := l.startSession(log, os.Environ(), argv)
		if err == nil {
			stayAwake(cmd.Process.Pid)
		}
		return err
	}
	// Only the wrapper hears TERM, and it survives a child's death for want of memory: either
	// way it is left to save the work.
	properties := []string{"Type=exec", "KillMode=mixed", "OOMPolicy=continue", "TimeoutStopSec=" + stopTimeout.String()}
	if l.Limits.Memory != "" {
		properties = append(properties, "MemoryMax="+l.Limits.Memory)
	}
	if l.Limits.CPU != "" {
		properties = append(properties, "CPUQuota="+l.Limits.CPU)
	}
	env := append(environ(l.Home), world.Inherit(LauncherVar, timersVar)...)
	_, err := call(l.transient(name, log.Name(), properties, env, argv)...)
	return err
}

// Revive runs argv in the home so that it, and any daemon that it leaves, outlives the caller. It
// waits for argv to exit or ctx to end. A command still running then is left to run, and is no
// error: it may itself be the daemon. What is revived is the owner's, and no part of the timers' chain.
func (l Launcher) Revive(ctx context.Context, name, log string, argv []string) error {
	out, err := openLog(log)
	if err != nil {
		return err
	}
	defer out.Close()
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return errors.Unwrap(err) // the caller names the program
	}
	argv = append([]string{program}, argv[1:]...)
	if underSystemd() { // systemd-run waits for a oneshot, and fails if that does
		argv = l.transient(name, log, []string{"Type=oneshot", "KillMode=process"}, environ(l.Home), argv)
	}
	_, exited, err := l.startSession(out, without(os.Environ(), LauncherVar, timersVar), argv)
	if err != nil {
		return err
	}
	select {
	case err := <-exited:
		return err
	case <-ctx.Done():
		return nil
	}
}

func underSystemd() bool { return Manager(os.Getenv(LauncherVar)) == Systemd }

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// startSession starts argv in a session of its own, and collects it when it ends.
func (l Launcher) startSession(log *os.File, env, argv []string) (*exec.Cmd, <-chan error, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = string(l.Home), log, log
	// With the caller's mark it would be ended along with the caller's run.
	cmd.Env = append(without(env, proc.MarkVar), "PWD="+cmd.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return cmd, exited, nil
}

// transient is the command that starts argv as a unit of its own.
func (l Launcher) transient(name, log string, properties, env, argv []string) []string {
	unit := Prefix(l.Home) + name + "-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	command := []string{"systemd-run", "--user", "--quiet", "--collect", "--unit=" + unit, "--description=Nightcrew " + name}
	for _, p := range append(properties, "WorkingDirectory="+string(l.Home), "StandardOutput=append:"+log, "StandardError=inherit") {
		command = append(command, "--property="+p)
	}
	for _, entry := range env {
		command = append(command, "--setenv="+entry)
	}
	command = append(command, "--", argv[0])
	for _, arg := range argv[1:] { // systemd expands $ in arguments, though not in the program's path
		command = append(command, keepDollars(arg))
	}
	return command
}

// StayAwake keeps a Mac from idle sleep for as long as this process lives. Elsewhere it does nothing.
func StayAwake() { stayAwake(os.Getpid()) }

func stayAwake(pid int) {
	if runtime.GOOS != "darwin" {
		return
	}
	cmd := exec.Command("/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(pid))
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	if cmd.Start() == nil { // without it the work goes on whenever the machine is awake
		go func() { _ = cmd.Wait() }() // only to collect it
	}
}
