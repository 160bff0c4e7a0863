package sandbox

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listing is not among these rights: one on a folder holds for all below it, so to refuse it in
// a hidden folder would be to refuse it in every folder above. To execute needs the right to read.
const (
	mayRead    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	mayConnect = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	mayIoctl   = unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	mayFill    = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	mayArrange = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	mayWrite     = mayRead | mayFill | mayArrange | mayIoctl
	neverGranted = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// devices is all of /dev that is open without a Write entry.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm",
}

// nameServices are the sockets through which the C library looks up hosts and users.
var nameServices = []string{
	"/run/systemd/resolve/io.systemd.Resolve", "/run/systemd/userdb", "/run/nscd/socket",
	"/run/avahi-daemon/socket", "/var/lib/sss/pipes/nss",
}

// landlock puts the calling thread under p.
func (p Policy) landlock(abi int) error {
	p.Hide = append(slices.Clip(p.Hide), "/dev")
	p, err := p.resolved()
	if err != nil {
		return err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: mayRead | mayFill | mayArrange | neverGranted}
	if abi >= abiIoctl {
		attr.Handled_access_fs |= mayIoctl
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiSockets {
		attr.Handled_access_fs |= mayConnect
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	r := ruleset{fd: fd, handled: attr.Handled_access_fs, hide: p.Hide, ways: p.waysToHidden()} // exec closes fd
	if !slices.Contains(p.Hide, "/") {
		r.grant([]string{"/"}, mayRead)
	}
	r.grant(p.Read, mayRead)
	r.grant(p.Write, mayWrite|mayConnect)
	r.grant(devices, mayWrite)
	r.grant(nameServices, mayConnect)
	r.grantStreams()
	if r.err != nil {
		return r.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
