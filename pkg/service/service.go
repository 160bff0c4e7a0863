// Package service puts a crew under the user's service manager, systemd or launchd, and starts
// processes that outlive their caller.
//
// Everything that belongs to a home is named after a hash of its path, so that several homes
// coexist. Units, plists and command lines are readable by others, and carry no secret. The
// managers are driven through their own commands, and nothing here runs at start-up: every tick
// links this package.
package service

import (
	"context"
	"fmt"
	"hash/crc32"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"nightcrew/pkg/home"
)

// Prefix starts the name of every unit and launchd job of a home, as in "nightcrew-1a2b3c4d-".
func Prefix(h home.Home) string {
	path := string(h)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return fmt.Sprintf("nightcrew-%08x-", crc32.ChecksumIEEE([]byte(path)))
}

// patience bounds one call to a manager. Stopping a run takes longest.
const patience = stopTimeout + 30*time.Second

// call runs one of a manager's commands and returns what it printed.
func call(argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	text := strings.TrimSpace(string(out))
	switch {
	case err != nil && text != "":
		err = fmt.Errorf("%s: %w: %s", argv[0], err, strings.Join(strings.Fields(text), " "))
	case err != nil:
		err = fmt.Errorf("%s: %w", argv[0], err)
	}
	return text, err
}
