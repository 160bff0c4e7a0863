package health

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"nightcrew/pkg/fault"
)

// checkFolder checks where the home or a repository lies.
func (e *exam) checkFolder(key, dir string) {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && remote(&disk) {
		e.add(Open, finding(key+".network", "move it to a local disk",
			"%s is on a network file system, where locks and SQLite's log cannot be relied on", dir))
	}
	if runtime.GOOS == "darwin" {
		user, _ := os.UserHomeDir() // without one, only /Volumes is protected
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		state := Note // a terminal has been given access; a timer has not
		if e.timers {
			state = Open
		}
		e.add(state, protected(key, dir, user)...)
	}
}

// protected finds a folder that macOS keeps from launch agents, which cannot ask for access.
func protected(key, dir, user string) []fault.Finding {
	places := []string{"/Volumes"}
	for _, name := range []string{"Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"} {
		places = append(places, filepath.Join(user, name))
	}
	for _, place := range places {
		if strings.HasPrefix(strings.ToLower(dir)+"/", strings.ToLower(place)+"/") {
			return []fault.Finding{finding(key+".protected", "move it elsewhere, such as ~/src",
				"%s is in %s, which macOS keeps from programs that a timer starts", dir, place)}
		}
	}
	return nil
}

// onBattery reads the output of `pmset -g batt`.
func onBattery(power string) []fault.Finding {
	if !strings.Contains(power, "'Battery Power'") {
		return nil
	}
	return []fault.Finding{finding("battery", "plug it in and leave the lid open", "this Mac is on battery power, and will sleep or run out in the night")}
}
