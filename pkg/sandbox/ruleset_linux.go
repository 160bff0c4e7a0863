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

// A ruleset is a Landlock allow-list in the making. It is not built with go-landlock, which
// follows links in the paths that it is given and fails on an entry that it cannot open.
type ruleset struct {
	fd      uintptr
	handled uint64
	hide    []string
	ways    map[string][]string
	err     error // the first rule that the kernel refused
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
	r.add(fd, name, rights)
	_ = unix.Close(fd) // it only named a path
}

// grantStreams lets /dev/stdin, /dev/stdout and /dev/stderr be opened when they lead to files.
func (r *ruleset) grantStreams() {
	rights := [...]uint64{unix.O_RDONLY: mayRead, unix.O_WRONLY: mayFill, unix.O_RDWR: mayRead | mayFill, unix.O_ACCMODE: 0}
	for fd := range 3 {
		var stat unix.Stat_t
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err == nil && unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			r.add(fd, "a standard stream", rights[flags&unix.O_ACCMODE])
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
