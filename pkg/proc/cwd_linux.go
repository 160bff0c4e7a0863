package proc

import (
	"os"
	"strconv"
)

// Cwd returns the folder that a process runs from. One that was deleted has " (deleted)" added.
func Cwd(pid int) (string, error) { return os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd") }
