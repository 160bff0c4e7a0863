package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Cwd returns the folder that a process runs from. It asks lsof, because libproc needs cgo.
func Cwd(pid int) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/sbin/lsof", "-a", "-p", strconv.Itoa(pid), "-d", "cwd", "-Fn")
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"} // in the C locale it escapes every letter outside ASCII
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("lsof: %w", err)
	}
	if _, name, ok := strings.Cut(string(out), "\nn"); ok {
		return strings.TrimSuffix(name, "\n"), nil
	}
	return "", errors.New("lsof names no folder")
}
