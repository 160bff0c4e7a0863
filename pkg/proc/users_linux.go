package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Users returns those of this user's processes that have the file open now.
func Users(file string) (pids []int, err error) {
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return nil, err
	}
	table, err := Table()
	for _, p := range table {
		dir := fmt.Sprint("/proc/", p.PID, "/fd/")
		open, _ := os.ReadDir(dir) // gone, or another user's
		if slices.ContainsFunc(open, func(fd os.DirEntry) bool {
			target, _ := os.Readlink(dir + fd.Name()) // closed meanwhile
			return target == file
		}) {
			pids = append(pids, p.PID)
		}
	}
	return pids, err
}
