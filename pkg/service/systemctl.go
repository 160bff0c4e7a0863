package service

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nightcrew/pkg/fault"
)

// systemctl drives `systemd --user` for the units whose names start with prefix.
type systemctl struct{ prefix string }

func (systemctl) do(args ...string) (string, error) {
	return call(append([]string{"systemctl", "--user"}, args...)...)
}

func (s systemctl) reach() error {
	if _, err := s.do("show", "--property=Version"); err != nil {
		return fault.Config("reach your systemd: %v; log in as this user rather than through su or sudo, or use `crew install --cron`", err)
	}
	return nil
}

// triggers names the units among files that nothing else starts: timers, path units and the resident service.
func triggers(files []string) (units []string) {
	for _, f := range files {
		if filepath.Ext(f) != ".service" || resident(f) {
			units = append(units, filepath.Base(f))
		}
	}
	return units
}

func resident(unit string) bool { return strings.HasSuffix(unit, "-"+chatJob.Program+".service") }

func (s systemctl) load(files []string) error {
	if _, err := s.do(append([]string{"enable"}, triggers(files)...)...); err != nil { // also reloads
		return err
	}
	_, err := s.do(append([]string{"restart"}, triggers(files)...)...)
	return err
}

func (s systemctl) unload(files []string) error {
	if len(triggers(files)) == 0 {
		return nil
	}
	_, err := s.do(append([]string{"disable", "--now"}, triggers(files)...)...)
	return err
}

// forget stops units until none is left, because a tick under way may launch one more.
func (s systemctl) forget() error {
	all := s.prefix + "*"
	for range 5 {
		_, _ = s.do("stop", all) // fails for a unit that has just ended by itself; the listing decides
		left, err := s.do("list-units", "--no-legend", "--state=active,activating,deactivating", all)
		if err != nil {
			return err
		}
		if left == "" {
			_, _ = s.do("reset-failed", all) // likewise
			_, err := s.do("daemon-reload")
			return err
		}
	}
	return fmt.Errorf("some of the crew's units do not stop; see `systemctl --user list-units '%s'`", all)
}

func (s systemctl) inspect(files []string) (findings []fault.Finding) {
	for _, f := range files {
		unit := filepath.Base(f)
		if problem := s.problem(unit); problem != "" {
			findings = append(findings, fault.Finding{
				Key: "timers.unit." + unit, Cause: unit + " " + problem,
				Fix: "run `crew install`; if that fails, see `systemctl --user status " + unit + "`",
			})
		}
	}
	return findings
}

func (s systemctl) problem(unit string) string {
	out, err := s.do("show", "--property=LoadState,ActiveState,SubState,UnitFileState,NextElapseUSecRealtime", unit)
	if err != nil {
		return "cannot be looked at: " + err.Error()
	}
	is := table(strings.Split(out, "\n"))
	switch kind := filepath.Ext(unit); {
	case is["LoadState"] != "loaded":
		return "is not loaded (" + is["LoadState"] + ")"
	case kind == ".service" && !resident(unit):
		return ""
	case is["ActiveState"] != "active" && is["ActiveState"] != "activating": // between restarts; the watchdog judges that
		return "is " + is["ActiveState"]
	case is["UnitFileState"] != "enabled":
		return "is not enabled, so it will not start after a reboot"
	case kind == ".timer" && is["SubState"] != "running" && is["NextElapseUSecRealtime"] == "":
		return "is active but has no next firing"
	}
	return ""
}

// lingers reports whether the user's systemd runs from boot, rather than only while they are logged in.
func lingers() bool {
	out, _ := call("loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger") // no answer, no linger
	return out == "Linger=yes"
}

func enableLinger() {
	if !lingers() {
		_, _ = call("loginctl", "--no-ask-password", "enable-linger", strconv.Itoa(os.Getuid())) // Check reports a refusal
	}
}
