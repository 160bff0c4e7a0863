// Package world holds the two seams between the toolkit and what surrounds it: the one clock,
// and the one switch that everything leaving the machine must pass. Both are set through the
// environment, so that they reach every program in a chain.
package world

import (
	"context"
	"os"
	"strings"
	"time"
)

const (
	// ClockVar names a file that holds a duration, such as "8h", to add to the real time.
	ClockVar = "CREW_CLOCK"
	// DryRunVar closes every way out when it is "1".
	DryRunVar = "CREW_DRY_RUN"
	// StageVar names the folder of the rehearsal that this process is a part of.
	StageVar = "CREW_STAGE"
)

// Now is the time for everything that is stored or scheduled. It carries no monotonic reading:
// a wait until a stored time ends on time even when the machine slept in between.
func Now() time.Time {
	now := time.Now().Round(0)
	if path := os.Getenv(ClockVar); path != "" {
		text, _ := os.ReadFile(path) // no file yet: no offset yet
		offset, _ := time.ParseDuration(strings.TrimSpace(string(text)))
		now = now.Add(offset)
	}
	return now
}

// Poll calls done at once and then at each interval, until it returns true or an error, or ctx ends.
func Poll(ctx context.Context, interval time.Duration, done func() (bool, error)) error {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick.C:
		}
	}
}

// Environ returns the seams' settings, for a child that gets a clean environment.
func Environ() []string { return Inherit(ClockVar, DryRunVar, StageVar) }

// Inherit returns NAME=value for each of the names that is set in this process.
func Inherit(names ...string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
