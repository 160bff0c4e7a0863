package proc

import (
	"fmt"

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
