package service

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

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
