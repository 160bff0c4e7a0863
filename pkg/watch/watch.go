// Package watch minds processes that should always be running, and restarts them with care.
//
// A process is healthy when it is alive, runs from its folder, descends from its owner and has
// been heard lately: that some poller exists proves nothing. A timer makes one pass every few
// minutes. Two failed checks in a row earn a restart, at most one to a cooldown. When that cannot
// be done or does not help, the owner hears once, and once more on recovery.
//
// It must work when the board does not. Its memory is one file for each watch, and it reaches the
// ledger through crew-ledger, whose failure stops nothing. A recorded pid is never signalled.
package watch

import (
	"errors"
	"fmt"
	"slices"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

// A Dog minds the watches of one home. Only Pass needs the functions, which are given to it so
// that a program that merely checks does not link what lies behind them.
type Dog struct {
	Home     home.Home
	Settings home.Settings
	// Mail delivers to the owner, and Notify passes such mail to the notify command.
	Mail   func(subject, body string) error
	Notify func() error
	// Warn is given each failed check, and each failure that does not end a pass.
	Warn func(error)
}

// Find returns the current home's Dog. It reads no roles, so that a broken one does not stop it.
func Find() (d Dog, err error) {
	if d.Home, err = home.Find(); err == nil {
		d.Settings, err = d.Home.Load()
	}
	return d, err
}

// Calm reports that Pass would do nothing: every watch is healthy, and was so last time.
func (d Dog) Calm() bool {
	return !slices.ContainsFunc(d.Home.Watches(d.Settings), func(w home.Watch) bool {
		return recall(stateFile(d.Home, w)).Failures > 0 || d.check(w) != nil
	})
}

// A Status is the result of one check.
type Status struct {
	Name    string `json:"name"`
	Healthy bool   `json:"healthy"`
	Problem string `json:"problem,omitempty"`
}

// Check looks at the named watches, or all of them, and changes nothing.
func (d Dog) Check(names ...string) (statuses []Status, err error) {
	watches, err := d.watches(names)
	for _, w := range watches {
		status := Status{Name: w.Name, Healthy: true}
		if problem := d.check(w); problem != nil {
			status = Status{Name: w.Name, Problem: problem.Error()}
		}
		statuses = append(statuses, status)
	}
	return statuses, err
}

// Pass checks the named watches, or all of them, and acts on what it finds. An unhealthy process
// is no error: that is kept for the watchdog's own failure to remember or to report.
func (d Dog) Pass(names ...string) error {
	watches, err := d.watches(names)
	if len(watches) == 0 {
		return err
	}
	lock, err := durable.Try(d.Home.LockFile("watchdog"), 0)
	if errors.Is(err, durable.ErrLocked) {
		return fault.Again("another watchdog is at work in %s; leave it to finish", d.Home)
	} else if err != nil {
		return err
	}
	defer lock.Release()
	for _, w := range watches {
		if failure := d.mind(w); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", w.Name, failure))
		}
	}
	return err
}

func (d Dog) watches(names []string) (watches []home.Watch, err error) {
	known := map[string]bool{}
	for _, w := range d.Home.Watches(d.Settings) {
		if w.Name == home.ChatProgram && len(w.Restart) == 0 {
			w.Restart = service.RestartChat(d.Home)
		}
		known[w.Name] = true
		if len(names) == 0 || slices.Contains(names, w.Name) {
			watches = append(watches, w)
		}
	}
	for _, name := range names {
		if !known[name] {
			return nil, fault.Usage("no [watch.%s] in crew.toml; the watches are: %s", name, home.Choices(known))
		}
	}
	return watches, nil
}
