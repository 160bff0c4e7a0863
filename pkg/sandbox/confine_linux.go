package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/fault"
)

// The Landlock ABI that first governs each thing.
const (
	abiTruncate = 3 // the least that keeps files outside whole
	abiIoctl    = 5
	abiScopes   = 6 // signals and abstract sockets
	abiSockets  = 9 // pathname sockets
)

// newestABI is the most that is asked of a kernel. Tests lower it to stand in for older ones.
var newestABI = abiSockets

// landlockABI is 0 without Landlock.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return min(int(abi), newestABI)
}

func obstacle() string {
	switch abi := landlockABI(); {
	case abi == 0:
		return "Landlock is off or missing; use Linux 6.2 or later with landlock in its lsm= boot parameter"
	case abi < abiTruncate:
		return fmt.Sprintf("Landlock ABI %d cannot stop files from being emptied; use Linux 6.2 or later", abi)
	case auditArch == 0:
		return "there is no seccomp filter for " + runtime.GOARCH + "; use amd64 or arm64"
	case !errors.Is(installFilter(nil), unix.EFAULT): // only a kernel that has filters looks for one
		return "seccomp filters are off or missing; use a kernel with CONFIG_SECCOMP_FILTER"
	}
	return ""
}

// Gaps lists what this system's sandbox does less well than the best, where Available is nil.
func Gaps() (gaps []fault.Finding) {
	abi := landlockABI()
	if abi < abiScopes {
		gaps = append(gaps, fault.Finding{
			Key:   "sandbox.signals",
			Cause: fmt.Sprintf("under Landlock ABI %d a run can signal your other processes", abi),
			Fix:   "use Linux 6.12 or later, or give the crew a user of its own",
		})
	}
	if abi < abiSockets {
		gaps = append(gaps, fault.Finding{
			Key:   "sandbox.sockets",
			Cause: fmt.Sprintf("under Landlock ABI %d a run can use no unix socket, not even its own", abi),
			Fix:   "have builds use loopback TCP, or use a kernel with ABI 9",
		})
	}
	return gaps
}

// become confines one thread and calls exec from it, which ends the others.
func (p Policy) become(program string, argv []string) error {
	runtime.LockOSThread()
	if err := p.confineThread(landlockABI()); err != nil {
		return fault.Config("confine %s: %w; see docs/security.md", argv[0], err)
	}
	return syscall.Exec(program, argv, os.Environ())
}

// Scratch calls do so that it, and every process that it starts, is offline and can write only
// below dir. Nothing there is worth keeping, so syncing returns at once. It does not cover other
// goroutines.
func Scratch(dir string, do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		err := Policy{Write: []string{dir}, Offline: true}.confineThread(landlockABI())
		if err == nil {
			err = installFilter(filter([]refusal{{call: unix.SYS_FSYNC}, {call: unix.SYS_FDATASYNC}}))
		}
		if err == nil {
			err = do()
		}
		result <- err
	}()
	return <-result
}

func (p Policy) confineThread(abi int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid new privileges: %w", err)
	}
	if err := p.landlock(abi); err != nil {
		return fmt.Errorf("apply Landlock rules: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	refused := refusals(abi)
	if p.Offline {
		refused = append(refused, offline()...)
	}
	if err := installFilter(filter(refused)); err != nil {
		return fmt.Errorf("install the seccomp filter: %w", err)
	}
	return nil
}

// dropCapabilities leaves root what builds use. The rest, such as loading a module or reading
// another process's environment, would lead round Landlock.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
		1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var have, want [2]unix.CapUserData
	if err := unix.Capget(&header, &have[0]); err != nil {
		return err
	}
	want[0] = unix.CapUserData{Effective: have[0].Effective & kept, Permitted: have[0].Permitted & kept}
	return unix.Capset(&header, &want[0])
}
