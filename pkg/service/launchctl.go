package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/world"
)

// launchctl drives launchd, in the domain of the user's desktop login.
type launchctl struct{}

// bootstrapBusy is launchctl's exit status for some seconds after the same job was booted out.
const bootstrapBusy = 5

func domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }

func label(file string) string { return strings.TrimSuffix(filepath.Base(file), ".plist") }

func target(file string) string { return domain() + "/" + label(file) }

func loaded(file string) bool {
	_, err := call("launchctl", "print", target(file))
	return err == nil
}

func (launchctl) reach() error {
	if _, err := call("launchctl", "print", domain()); err != nil {
		return fault.Config("reach your launchd: %v; log in at this Mac's desktop, or use `crew install --cron`", err)
	}
	return nil
}

func (l launchctl) load(files []string) error {
	if err := l.unload(files); err != nil { // launchd reads a plist only once
		return err
	}
	for _, f := range files {
		if _, err := call("launchctl", "enable", target(f)); err != nil { // a disabled job fails with 5 too
			return err
		}
		if err := bootstrap(f); err != nil {
			return fmt.Errorf("bootstrap %s: %w", f, err)
		}
	}
	return nil
}

func bootstrap(file string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	_ = world.Poll(ctx, 250*time.Millisecond, func() (bool, error) { // launchctl's last error says more than the deadline
		_, err = call("launchctl", "bootstrap", domain(), file)
		exit, failed := errors.AsType[*exec.ExitError](err)
		return !failed || exit.ExitCode() != bootstrapBusy, nil
	})
	return err
}

func (launchctl) unload(files []string) error {
	for _, f := range files {
		if _, err := call("launchctl", "bootout", target(f)); err != nil && loaded(f) {
			return err
		}
	}
	return nil
}

// forget has nothing to do: launchd does not know the runs, which finish by themselves.
func (launchctl) forget() error { return nil }

func (launchctl) inspect(files []string) (findings []fault.Finding) {
	for _, f := range files {
		if !loaded(f) {
			findings = append(findings, fault.Finding{
				Key: "timers.unit." + label(f), Cause: label(f) + " is not loaded",
				Fix: "run `crew install`, and allow the job under Login Items in System Settings",
			})
		}
	}
	return findings
}
