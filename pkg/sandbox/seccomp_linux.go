package sandbox

import (
	"math"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A refusal fails one system call when all of its tests hold.
type refusal struct {
	call  uint32
	errno unix.Errno
	when  []test
}

// A test compares 32 bits of an argument, under a mask, with a value.
type test struct {
	offset, mask, value uint32
	equal               bool
}

// Offsets in struct seccomp_data, on a little-endian machine.
const callOffset, archOffset, argsOffset = 0, 4, 16

func is(arg, value uint32) test  { return test{argsOffset + 8*arg, math.MaxUint32, value, true} }
func not(arg, value uint32) test { return test{argsOffset + 8*arg, math.MaxUint32, value, false} }
func (t test) masked(m uint32) test {
	t.mask = m
	return t
}

func (t test) upperHalf() test {
	t.offset += 4
	return t
}

// refusals closes what Landlock leaves open at an ABI.
func refusals(abi int) []refusal {
	list := []refusal{
		// Typing into a terminal, whose shell is outside.
		{unix.SYS_IOCTL, unix.EPERM, []test{is(1, unix.TIOCSTI)}},
		{unix.SYS_IOCTL, unix.EPERM, []test{is(1, unix.TIOCLINUX)}},
		// The kernel's keyrings, which hold credentials.
		{unix.SYS_KEYCTL, unix.ENOSYS, nil},
		{unix.SYS_ADD_KEY, unix.ENOSYS, nil},
		{unix.SYS_REQUEST_KEY, unix.ENOSYS, nil},
		// Setting another process's limits, which can kill it.
		{unix.SYS_PRLIMIT64, unix.EPERM, []test{not(0, 0), not(2, 0)}},
		{unix.SYS_PRLIMIT64, unix.EPERM, []test{not(0, 0), not(2, 0).upperHalf()}},
	}
	if abi < abiSockets {
		const kind = 0xf // of a socket, without its flags
		list = append(list,
			refusal{unix.SYS_SOCKET, unix.EACCES, []test{is(0, unix.AF_UNIX)}},
			// One of a datagram pair can send to any address.
			refusal{unix.SYS_SOCKETPAIR, unix.EACCES, []test{
				not(1, unix.SOCK_STREAM).masked(kind), not(1, unix.SOCK_SEQPACKET).masked(kind),
			}},
			// A ring makes sockets without a system call.
			refusal{unix.SYS_IO_URING_SETUP, unix.ENOSYS, nil})
	}
	if abi < abiScopes {
		// A filter cannot tell whose a pid is, but -1 means every process of the user.
		list = append(list, refusal{unix.SYS_KILL, unix.EPERM, []test{is(0, math.MaxUint32)}})
	}
	return list
}

// offline leaves no socket that could reach a network.
func offline() []refusal {
	return []refusal{
		{unix.SYS_SOCKET, unix.ENETDOWN, []test{not(0, unix.AF_UNIX)}},
		{unix.SYS_IO_URING_SETUP, unix.ENOSYS, nil},
	}
}

// auditArch is the one calling convention that the filter knows, or 0 for none.
var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

// filter compiles refusals to classic BPF. A 32-bit call kills its process, because the
// refusals do not know those calls' numbers.
func filter(refusals []refusal) *unix.SockFprog {
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and     = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAnyOf = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K
		x32     = 1 << 30
	)
	code := []unix.SockFilter{
		{Code: load, K: archOffset}, {Code: ifEqual, K: auditArch, Jf: 2},
		{Code: load, K: callOffset}, {Code: ifAnyOf, K: x32, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_KILL_PROCESS},
	}
	for _, r := range refusals {
		tests := slices.Concat([]test{{callOffset, math.MaxUint32, r.call, true}}, r.when)
		for i, t := range tests {
			toNextRefusal := uint8(3*(len(tests)-1-i) + 1)
			compare := unix.SockFilter{Code: ifEqual, K: t.value, Jf: toNextRefusal}
			if !t.equal {
				compare.Jt, compare.Jf = compare.Jf, compare.Jt
			}
			code = append(code, unix.SockFilter{Code: load, K: t.offset}, unix.SockFilter{Code: and, K: t.mask}, compare)
		}
		code = append(code, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(r.errno)})
	}
	code = append(code, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
	return &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
}

func installFilter(program *unix.SockFprog) error {
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}
