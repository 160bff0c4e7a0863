// Meter PATH ARG... runs a program, and writes its wall time and CPU time in nanoseconds and its
// peak RSS in bytes to descriptor 3. The last two cover the children that it waited for.
//
// A child's ru_maxrss starts from that of the process that forked it, so a large test process
// cannot take this figure itself. Meter is small, and so can read anything above 2 MB.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

func main() {
	const report = 3
	syscall.CloseOnExec(report)
	attr := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}}
	var status syscall.WaitStatus
	var usage syscall.Rusage

	start := time.Now()
	pid, err := syscall.ForkExec(os.Args[1], os.Args[1:], attr)
	check(err)
	_, err = syscall.Wait4(pid, &status, 0, &usage)
	wall := time.Since(start)
	check(err)

	if runtime.GOOS == "linux" {
		usage.Maxrss *= 1024
	}
	var line []byte
	for _, n := range []int64{wall.Nanoseconds(), usage.Utime.Nano() + usage.Stime.Nano(), usage.Maxrss} {
		line = append(strconv.AppendInt(line, n, 10), ' ')
	}
	_, err = syscall.Write(report, line)
	check(err)
	os.Exit(status.ExitStatus())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
