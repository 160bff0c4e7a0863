// Package fault gives errors their exit code, and checks their one result type.
//
// A message names the object, then the cause, then the next step:
// `agents/x/agent.toml:3: unknown key "timeouts"; remove it or see docs/configuration.md`.
package fault

import (
	"errors"
	"fmt"
)

// The exit codes of every program. Go panics use 2.
const (
	ExitFailed = 1
	ExitUsage  = 64
	ExitAgain  = 75
	ExitConfig = 78
)

type coded struct {
	error
	code int
}

func (c coded) Unwrap() error { return c.error }

// Usage reports a wrong argument: an unknown id, role or flag.
func Usage(format string, a ...any) error { return coded{fmt.Errorf(format, a...), ExitUsage} }

// Again reports that the same call may succeed later.
func Again(format string, a ...any) error { return coded{fmt.Errorf(format, a...), ExitAgain} }

// Config reports a file or an installation that a person must mend.
func Config(format string, a ...any) error { return coded{fmt.Errorf(format, a...), ExitConfig} }

// Code is the exit code that err calls for.
func Code(err error) int {
	if err == nil {
		return 0
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	return ExitFailed
}

// A Finding is one thing that a check found wrong. Key is stable, so that the
// same trouble is recognised on the next pass.
type Finding struct {
	Key   string `json:"key"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

func (f Finding) String() string { return f.Cause + "; " + f.Fix }
