package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// A ruleset is a Landlock allow-list in the making. It makes the three system calls itself,
// because go-landlock follows links in the paths that it is given, and restricts every thread.
type ruleset struct {
	fd      uintptr
	handled uint64
	hide    []string
	ways    map[string][]string
	err     error // the first rule that the kernel refused
}

// landlock puts the calling thread under p.
func (p Policy) landlock(abi int) error {
	p.Read = append(slices.Clip(p.Read), "/")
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

// grant gives rights to paths and all below them, except what is hidden there. Landlock cannot
// take a right back, so a folder on the way to something hidden is granted entry by entry.
func (r *ruleset) grant(paths []string, rights uint64) {
	for _, path := range paths {
		ways := r.ways[path]
		if ways == nil {
			r.grantEntry(unix.AT_FDCWD, path, rights)
			continue
		}
		r.grantOthers(path, ways, rights)
		for _, name := range ways {
			if next := filepath.Join(path, name); !slices.Contains(r.hide, next) {
				r.grant([]string{next}, rights)
			}
		}
	}
}

// crowd is the count of entries above which a shared temp folder's loose files are left out.
// They are other programs' litter, and each would slow every start.
const crowd = 500

// grantOthers grants the entries of a folder, except the named ones. What cannot be listed stays shut.
func (r *ruleset) grantOthers(path string, except []string, rights uint64) {
	fd, err := unix.Open(path, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close()
	entries, _ := dir.ReadDir(-1)
	if len(entries) > crowd {
		if info, err := dir.Stat(); err == nil && info.Mode()&fs.ModeSticky != 0 {
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
		}
	}
	for _, e := range entries {
		if e.Type() != fs.ModeSymlink && !slices.Contains(except, e.Name()) {
			r.grantEntry(fd, e.Name(), rights)
		}
	}
}

// grantEntry follows no link, since a link beside a hidden folder may point into it.
func (r *ruleset) grantEntry(dir int, name string, rights uint64) {
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return // gone, or out of this user's reach
	}
	defer unix.Close(fd)
	r.add(fd, name, rights)
}

// grantStreams lets /dev/stdin, /dev/stdout and /dev/stderr be opened when they lead to files.
func (r *ruleset) grantStreams() {
	for fd, rights := range []uint64{mayRead, mayFill, mayFill} {
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			r.add(fd, "a standard stream", rights)
		}
	}
}

func (r *ruleset) add(fd int, name string, rights uint64) {
	rule := unix.LandlockPathBeneathAttr{Parent_fd: int32(fd), Allowed_access: rights & r.handled}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	switch {
	case errno == 0, errors.Is(errno, unix.ENOMSG), errors.Is(errno, unix.EBADFD):
		// Done, or a right or a kind of file that this kernel does not govern.
	case errors.Is(errno, unix.EINVAL) && rights&mayArrange != 0:
		r.add(fd, name, rights&^mayArrange) // not a folder
	case r.err == nil:
		r.err = fmt.Errorf("grant %s: %w", name, errno)
	}
}
