package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The test binary stands in for crew-confine on each older kernel, so that the shipped program
// has no switch that weakens it.
func init() {
	for _, abi := range []int{0, 2, abiTruncate, abiIoctl, abiScopes, abiSockets - 1} {
		name := fmt.Sprint("abi", abi)
		roles[name] = func(args []string) error {
			newestABI = abi
			p, argv, err := Unwrap(args)
			if err != nil {
				return err
			}
			status, err := p.Exec(argv)
			fmt.Fprintln(os.Stderr, "crew-confine:", err)
			os.Exit(status)
			return nil
		}
		if abi >= abiTruncate {
			kernels[name] = func(w *world) { w.helper = w.program(name) }
		}
	}
	roles["probe"] = func(args []string) error { return probes[args[0]](strings.Join(args[1:], "")) }
}

// has reports whether the world's sandbox has what came with an ABI.
func (w *world) has(abi int) bool {
	limit, err := strconv.Atoi(strings.TrimPrefix(w.helper, w.root+"/abi"))
	return landlockABI() >= abi && (err != nil || limit >= abi)
}

// probe is the script that makes one of the probes.
func (w *world) probe(name string, arg any) string {
	return fmt.Sprintf("'%s' %s '%v'", w.program("probe"), name, arg)
}

// probes make the system calls that a shell cannot.
var probes = map[string]func(arg string) error{
	"truncate": func(path string) error { return os.Truncate(path, 0) },
	"dial":     func(address string) error { return dial("unix", address) },
	"serve": func(network string) error {
		server, err := net.Listen(network, map[string]string{"unix": "own.sock", "tcp": "127.0.0.1:0"}[network])
		if err != nil {
			return err
		}
		defer server.Close()
		return dial(network, server.Addr().String())
	},
	"pair": func(string) error {
		_, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		return err
	},
	"datagram": func(path string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("a"), 0, &unix.SockaddrUnix{Name: path})
	},
	"ring": func(string) error {
		var params [120]byte
		return absent(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0))
	},
	"keyring": func(string) error {
		const threadKeyring = ^uintptr(0)
		return absent(unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_GET_KEYRING_ID, threadKeyring, 1))
	},
	"limit": func(pid string) error {
		n, _ := strconv.Atoi(pid)
		return unix.Prlimit(n, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
	// Standard input is no terminal, so only the filter answers this with a refusal.
	"type": func(string) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'a') },
	"pty": func(string) error {
		master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			return err
		}
		n, err := unix.IoctlGetInt(master, unix.TIOCGPTN)
		if err = errors.Join(err, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0)); err != nil {
			return err
		}
		tty, err := unix.Open(fmt.Sprint("/dev/pts/", n), unix.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			return err
		}
		_, err = unix.IoctlGetTermios(tty, unix.TCGETS)
		return err
	},
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// absent turns a system call that seems not to exist into a refusal.
func absent(_, _ uintptr, errno unix.Errno) error {
	if errors.Is(errno, unix.ENOSYS) {
		return os.ErrPermission
	}
	return nil
}
