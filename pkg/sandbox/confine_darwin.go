package sandbox

import (
	"os"
	"syscall"

	"nightcrew/pkg/fault"
)

func obstacle() string {
	if missing(sandboxExec) {
		return sandboxExec + " is missing; use a macOS that has it"
	}
	return ""
}

// Gaps lists what this system's sandbox does less well than the best, where Available is nil.
func Gaps() []fault.Finding { return nil }

// Scratch only calls do: what that starts has sandboxes of its own, and macOS cannot nest them.
func Scratch(_ string, do func() error) error { return do() }

func (p Policy) become(program string, argv []string) error {
	words, err := p.seatbelt(append([]string{program}, argv[1:]...))
	if err == nil {
		err = syscall.Exec(sandboxExec, words, os.Environ())
	}
	return fault.Config("confine %s: %w; see docs/security.md", argv[0], err)
}
