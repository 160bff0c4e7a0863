package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const zombieState = 5 // SZOMB in sys/proc.h

// Table lists every process.
func Table() (table []Process, err error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	for i := range infos {
		table = append(table, fromKernel(&infos[i]))
	}
	return table, nil
}

// Lookup returns one process, if it exists.
func Lookup(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return fromKernel(info), true
}

func fromKernel(info *unix.KinfoProc) Process {
	return Process{PID: int(info.Proc.P_pid), Parent: int(info.Eproc.Ppid), Zombie: info.Proc.P_stat == zombieState}
}

// environ returns the arguments too, which does no harm to a search for the mark.
func environ(pid int) []byte {
	env, _ := unix.SysctlRaw("kern.procargs2", pid) // gone, or another user's
	return env
}

// macOS has no subreapers, so only the mark finds a command's descendants.
func becomeSubreaper() bool { return false }
func hasChild() bool        { return true }
func hasDeadChild() bool    { return false }

// Cwd returns the folder that a process runs from.
func Cwd(pid int) (string, error) {
	out, err := lsof("-a", "-p", strconv.Itoa(pid), "-d", "cwd", "-Fn")
	if err != nil {
		return "", fmt.Errorf("lsof: %w", err)
	}
	if _, name, ok := strings.Cut(string(out), "\nn"); ok {
		return strings.TrimSuffix(name, "\n"), nil
	}
	return "", errors.New("lsof names no folder")
}

// Users returns those of this user's processes that have the file open now.
func Users(file string) (pids []int, err error) {
	out, err := lsof("-t", "--", file)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) { // 1 is "nobody"
		return nil, fmt.Errorf("lsof: %w", err)
	}
	for word := range strings.FieldsSeq(string(out)) {
		if pid, err := strconv.Atoi(word); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, nil
}

// lsof stands in for libproc, which needs cgo.
func lsof(args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/sbin/lsof", args...)
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"} // in the C locale it escapes every letter outside ASCII
	return cmd.Output()
}
