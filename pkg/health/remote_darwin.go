package health

import "golang.org/x/sys/unix"

func remote(disk *unix.Statfs_t) bool { return disk.Flags&unix.MNT_LOCAL == 0 }
