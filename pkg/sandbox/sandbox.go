// Package sandbox confines a command, and all that it starts, without privileges.
//
// Wrap puts crew-confine before the command. That program applies the policy to itself and
// becomes the command: with Landlock and a seccomp filter on Linux, with sandbox-exec on macOS.
// If it cannot, the command does not start. Paths are resolved then, so no path in a policy may
// be one that a confined command could have replaced with a link.
//
// Unix sockets cannot be relied on inside. Landlock tells one from another only since ABI 9, so
// older kernels refuse them all, save connected pairs. Talk to a confined command through FIFOs
// in a Write folder, which work everywhere. docs/security.md has the threat model.
package sandbox

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os/exec"

	"nightcrew/pkg/fault"
)

// A Policy says what a command may do with files. What it does not name is readable and not
// writable. The deepest entry above a file decides, and Write or Read outranks an equal Hide.
// An entry that is a link stands for its target.
type Policy struct {
	// Write holds folders or files to read and write. Missing ones are ignored. On Linux, nothing
	// can be made or removed directly in a folder that has a Hide entry somewhere below it.
	Write []string
	// Read holds what is readable although it is below a Hide entry.
	Read []string
	// Hide holds files, and folders of files, that cannot be opened, and so cannot be locked.
	// Missing ones are hidden when they appear. Folders can still be opened and listed.
	Hide []string
	// Offline takes the network away, loopback included.
	Offline bool
}

// Available returns nil where commands can be confined, and otherwise a fault.Config error.
func Available() error {
	if cause := obstacle(); cause != "" {
		return fault.Config("cannot confine commands: %s, or opt out with `confine = false` in crew.toml", cause)
	}
	return nil
}

type list struct {
	flag  string
	paths *[]string
}

func (p *Policy) lists() []list {
	return []list{{"write", &p.Write}, {"read", &p.Read}, {"hide", &p.Hide}}
}

// Wrap returns the argv that runs argv confined, with the same pid, signals and exit status.
// helper is the path of crew-confine, which looks argv[0] up on the PATH that it is given. It
// exits 127 if there is no such program, 126 if that cannot be run, and 78 if it cannot confine.
func (p Policy) Wrap(helper string, argv []string) []string {
	words := []string{helper}
	if p.Offline {
		words = append(words, "--offline")
	}
	for _, l := range p.lists() {
		for _, path := range *l.paths {
			words = append(words, "--"+l.flag+"="+path)
		}
	}
	return append(append(words, "--"), argv...)
}

// Unwrap reads the words that Wrap puts after the helper.
func Unwrap(words []string) (p Policy, argv []string, err error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&p.Offline, "offline", false, "")
	flags.BoolVar(&p.Offline, "dry-run", false, "")
	for _, l := range p.lists() {
		flags.Func(l.flag, "", func(path string) error {
			*l.paths = append(*l.paths, path)
			return nil
		})
	}
	if err = flags.Parse(words); err == nil && flags.NArg() == 0 {
		err = errors.New("name a command")
	}
	if err != nil {
		return Policy{}, nil, fault.Usage("%v; see `crew-confine --help`", err)
	}
	return p, flags.Args(), nil
}

// The statuses, as a shell gives them, of a command that was not started.
const (
	ExitCannotRun = 126
	ExitNotFound  = 127
)

// Exec replaces this process with argv, confined. It returns only on failure, with the status
// to exit with; the process may be partly confined by then.
func (p Policy) Exec(argv []string) (status int, err error) {
	if err := Available(); err != nil {
		return fault.ExitConfig, err
	}
	program, err := exec.LookPath(argv[0])
	if err == nil || errors.Is(err, exec.ErrDot) { // a relative PATH is safe for what runs confined
		err = p.become(program, argv)
	}
	switch {
	case fault.Code(err) == fault.ExitConfig:
		return fault.ExitConfig, err
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return ExitNotFound, fmt.Errorf("run %s: not found; install it and its interpreter, or correct PATH", argv[0])
	}
	return ExitCannotRun, fmt.Errorf("run %s: %w; it must be a program, and lie outside the hidden folders", argv[0], err)
}
