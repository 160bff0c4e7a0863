// Package proc runs one command under a deadline and leaves none of its processes behind.
//
// A process group is not enough, because the model client gives each shell a session of its own.
// So every supervised command carries a mark in its environment, by which its descendants are
// found even after their supervisor was killed. On Linux a supervisor also adopts orphans, which
// catches those that dropped the mark. A recorded pid is never signalled.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// MarkVar is the variable that holds the mark.
const MarkVar = "CREW_MARK"

// defaultGrace is how long a command is given to act on INT, and then on TERM.
const defaultGrace = 3 * time.Second

// A Command is one thing to supervise.
type Command struct {
	Argv []string
	Dir  string
	// Env is the whole environment.
	Env   []string
	Stdin io.Reader
	// A nil Stdout discards, and a nil Stderr goes where Stdout goes.
	Stdout, Stderr io.Writer
	// Timeout does not count time that the machine slept. Zero sets none.
	Timeout time.Duration
	// Mark is unique to the run. With none, only the command itself is ever stopped, and what
	// it leaves running stays; it carries this process's own mark, for whoever reaps that.
	Mark  string
	Grace time.Duration
}

// Exit tells how a command ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal.
	Code     int
	TimedOut bool
	// Stopped means that the context ended first.
	Stopped bool
}

// OK reports a zero status that was not forced: the client exits 0 on INT.
func (e Exit) OK() bool { return e == Exit{} }

func (e Exit) String() string {
	switch {
	case e.TimedOut:
		return "timed out"
	case e.Stopped:
		return "was stopped"
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

// Run runs c in a session of its own. At the timeout, or when ctx ends, it sends INT, then TERM,
// then KILL. The error is about starting c, keeping its output or ending what it left.
func Run(ctx context.Context, c Command) (Exit, error) {
	c.Grace = cmp.Or(c.Grace, defaultGrace)
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Stdin = c.Dir, c.Stdin
	cmd.Env = append(slices.Clone(c.Env), MarkVar+"="+cmp.Or(c.Mark, os.Getenv(MarkVar)))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 50 * time.Millisecond // for a stdin that a leftover holds without reading

	var out outputs
	err := out.attach(cmd, c.Stdout, c.Stderr)
	if err == nil {
		err = startOwn(cmd)
	}
	out.closeChildEnds()
	if err != nil {
		return Exit{}, errors.Join(err, out.drain())
	}
	exit := wait(ctx, cmd, c)
	if c.Mark != "" && mayHaveLeftovers() {
		err = EndMarked(c.Mark)
	}
	return exit, errors.Join(err, out.drain())
}

func wait(ctx context.Context, cmd *exec.Cmd, c Command) (exit Exit) {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has all that matters
		own.Delete(cmd.Process.Pid)
		close(exited)
	}()
	var deadline <-chan time.Time
	if c.Timeout > 0 {
		deadline = time.After(c.Timeout)
	}
	select {
	case <-exited:
	case <-deadline:
		exit.TimedOut = true
	case <-ctx.Done():
		exit.Stopped = true
	}
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		if closed(exited) {
			break
		}
		_ = syscall.Kill(-cmd.Process.Pid, sig) // the group is ours until its leader is waited for
		select {
		case <-exited:
		case <-time.After(c.Grace):
		}
	}
	<-exited
	exit.Code = Status(cmd.ProcessState)
	return exit
}

// Status is a process's exit status as a shell would give it.
func Status(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
