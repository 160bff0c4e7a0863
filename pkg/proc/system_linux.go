package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// Table lists every process.
func Table() (table []Process, err error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil {
			if p, ok := Lookup(pid); ok {
				table = append(table, p)
			}
		}
	}
	return table, nil
}

// Lookup returns one process, if it exists.
func Lookup(pid int) (Process, bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")  // gone: no fields
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the name may hold anything
	if len(fields) < 2 {
		return Process{}, false
	}
	parent, err := strconv.Atoi(string(fields[1]))
	return Process{PID: pid, Parent: parent, Zombie: fields[0][0] == 'Z'}, err == nil
}

func environ(pid int) []byte {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // gone, or another user's
	return env
}

func becomeSubreaper() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

func peekChildren() (info unix.Siginfo, err error) {
	err = unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return info, err
}

func hasChild() bool {
	_, err := peekChildren()
	return !errors.Is(err, unix.ECHILD)
}

func hasDeadChild() bool {
	info, err := peekChildren()
	return err == nil && info.Signo != 0
}

// Cwd returns the folder that a process runs from. One that was deleted has " (deleted)" added.
func Cwd(pid int) (string, error) { return os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd") }

// Users returns those of this user's processes that have the file open now.
func Users(file string) (pids []int, err error) {
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return nil, err
	}
	table, err := Table()
	for _, p := range table {
		dir := fmt.Sprint("/proc/", p.PID, "/fd/")
		open, _ := os.ReadDir(dir) // gone, or another user's
		if slices.ContainsFunc(open, func(fd os.DirEntry) bool {
			target, _ := os.Readlink(dir + fd.Name()) // closed meanwhile
			return target == file
		}) {
			pids = append(pids, p.PID)
		}
	}
	return pids, err
}
