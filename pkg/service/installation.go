package service

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// An Installation is how a home's jobs are installed, or would be. Install records it in the home.
type Installation struct {
	Home    home.Home `json:"home"`
	Time    time.Time `json:"time"`
	Manager Manager   `json:"manager"`
	// Dir holds the units or plists, and Programs the programs that they run.
	Dir      string `json:"dir"`
	Programs string `json:"programs"`
	// Environ is what the jobs get on top of the manager's own few variables.
	Environ []string `json:"environ"`
	// Chat adds the Telegram bridge to the jobs.
	Chat bool `json:"chat,omitempty"`
}

// Native is this system's manager.
func Native() Manager {
	if runtime.GOOS == "darwin" {
		return Launchd
	}
	return Systemd
}

// Plan describes an installation of h under m, with this process's programs and environment.
func Plan(h home.Home, m Manager) (Installation, error) {
	in := Installation{
		Home: h, Time: world.Now(), Manager: m, Programs: home.ProgramDir(), Chat: h.HasChat(),
		Environ: append(environ(h), LauncherVar+"="+string(m), timersVar+"=1"),
	}
	for _, text := range append([]string{in.Programs}, in.Environ...) {
		if strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text) {
			return in, fault.Config("%q has a character that no unit, plist or crontab can hold; rename or unset it", text)
		}
	}
	var err error
	in.Dir, err = m.dir()
	return in, err
}

// dir is where the manager looks for a user's own jobs.
func (m Manager) dir() (string, error) {
	user, err := os.UserHomeDir()
	switch config := os.Getenv("XDG_CONFIG_HOME"); {
	case err != nil:
		return "", fault.Config("find the folder for %s's files: %v; set it", m, err)
	case m == Launchd:
		return filepath.Join(user, "Library", "LaunchAgents"), nil
	case m != Systemd:
		return "", fault.Usage("no service manager %q; use %s or %s", m, Systemd, Launchd)
	case filepath.IsAbs(config):
		return filepath.Join(config, "systemd", "user"), nil
	}
	return filepath.Join(user, ".config", "systemd", "user"), nil
}

func recordFile(h home.Home) string { return h.Path("installed.json") }

// Installed returns what `crew install` last did for h. The record in a copy of a home does not count.
func Installed(h home.Home) (Installation, bool) {
	var in Installation
	data, err := os.ReadFile(recordFile(h))
	if err != nil || json.Unmarshal(data, &in) != nil || Prefix(in.Home) != Prefix(h) {
		return Installation{}, false
	}
	return in, true
}

// A driver does one manager's part of installing. Each of its steps is safe to repeat.
type driver interface {
	// reach fails when the manager cannot be spoken to.
	reach() error
	// load starts the jobs from files that have just been written.
	load(files []string) error
	// unload stops the jobs of files that are about to be removed.
	unload(files []string) error
	// forget runs once the last file is removed, and ends what the jobs launched.
	forget() error
	// inspect reports the files whose jobs will not fire.
	inspect(files []string) []fault.Finding
}

func (in Installation) driver() driver {
	if in.Manager == Launchd {
		return launchctl{}
	}
	return systemctl{Prefix(in.Home)}
}
