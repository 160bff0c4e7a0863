package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Process is one row of the system's process table.
type Process struct {
	PID, Parent int
	Zombie      bool
}

var (
	adopting atomic.Bool
	// own holds the pids of supervised commands, which exec.Cmd waits for.
	own      sync.Map
	starting sync.Mutex
)

func startOwn(cmd *exec.Cmd) error {
	starting.Lock()
	defer starting.Unlock()
	err := cmd.Start()
	if err == nil {
		own.Store(cmd.Process.Pid, true)
	}
	return err
}

// Adopt makes this process the parent of whatever its commands orphan, where the system allows.
// Call it only in a process that supervises one command at a time.
func Adopt() {
	if !becomeSubreaper() {
		return
	}
	adopting.Store(true)
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	go func() {
		for range deaths {
			time.Sleep(20 * time.Millisecond) // most deaths are of children that exec.Cmd collects
			if hasDeadChild() {
				table, _ := Table() // the next death tries again
				collect(table)
			}
		}
	}()
}

// adopted tells an orphan from this process's own helpers, which stay in its session.
func adopted(p Process) bool {
	if !adopting.Load() || p.Parent != os.Getpid() {
		return false
	}
	mine, _ := unix.Getsid(0)
	its, err := unix.Getsid(p.PID)
	return err == nil && its != mine
}

// collect waits for dead orphans, so that they do not look alive to `kill -0`.
func collect(table []Process) {
	starting.Lock()
	defer starting.Unlock()
	for _, p := range table {
		if _, isOwn := own.Load(p.PID); p.Zombie && !isOwn && adopted(p) {
			_, _ = unix.Wait4(p.PID, nil, unix.WNOHANG, nil) // already collected, at worst
		}
	}
}

func mayHaveLeftovers() bool { return !adopting.Load() || hasChild() }

// EndMarked ends every process that carries the mark, was adopted, or descends from one of
// those: TERM, and KILL a second later. It returns when they are gone.
func EndMarked(mark string) error {
	start := time.Now()
	warned := map[int]bool{}
	for {
		table, err := Table()
		if err != nil {
			return err
		}
		collect(table)
		left := family(table, func(p Process) bool { return adopted(p) || MarkOf(p.PID) == mark })
		if len(left) == 0 {
			return nil
		}
		waited := time.Since(start)
		if waited > 30*time.Second {
			return fmt.Errorf("process %d does not end on KILL", left[0])
		}
		for _, pid := range left {
			if waited > time.Second {
				_ = syscall.Kill(pid, syscall.SIGKILL) // the next pass sees whether it worked
			} else if !warned[pid] {
				warned[pid] = syscall.Kill(pid, syscall.SIGTERM) == nil
			}
		}
		time.Sleep(min(2*time.Millisecond+waited/4, 100*time.Millisecond))
	}
}

// family returns the live processes that match, and their descendants, without this process.
func family(table []Process, match func(Process) bool) (pids []int) {
	children := map[int][]Process{}
	var queue []Process
	for _, p := range table {
		children[p.Parent] = append(children[p.Parent], p)
		if !p.Zombie && match(p) {
			queue = append(queue, p)
		}
	}
	seen := map[int]bool{os.Getpid(): true}
	for ; len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !seen[p.PID] && !p.Zombie {
			seen[p.PID] = true
			pids, queue = append(pids, p.PID), append(queue, children[p.PID]...)
		}
	}
	return pids
}

// MarkOf returns the mark that a process was started with, or "".
func MarkOf(pid int) string {
	for entry := range bytes.SplitSeq(environ(pid), []byte{0}) {
		if mark, ok := bytes.CutPrefix(entry, []byte(MarkVar+"=")); ok {
			return string(mark)
		}
	}
	return ""
}
