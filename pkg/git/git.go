// Package git carries work from a task's private clone to the owner's branch:
//
//	Clone -> (a run) -> Save -> Update -> (a later run) -> Save       in the task's Checkout
//	Clone -> Squash -> Debris -> (the gate)                           in a fresh Checkout
//	Fetch -> Ready -> Advance, or after a kill Recover -> Advance     in the owner's Repo
//
// A Repo is trusted, but a person may be working in it: only Advance and Recover write to its
// files, and never over that person's edits. A Checkout is not trusted, since an agent may have
// written its configuration, so whatever reads it goes through its Wrap.
//
// It needs git 2.34 or later and a local file system. The caller sees to it that a Checkout has
// one user at a time, and a Repo one landing at a time. Git before 2.36 syncs objects but not
// refs, so there a power cut can undo the last move of a branch.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/proc"
)

const (
	// localTimeout allows for copying a very large repository on a slow disk.
	localTimeout   = 10 * time.Minute
	networkTimeout = 2 * time.Minute
	// complaintLimit bounds how much of git's stderr goes into an error.
	complaintLimit = 2048
)

// inspectTimeout is short, because a person waits for the answer.
const inspectTimeout = 20 * time.Second

// A command is a way of running git in one place. Its methods take git's subcommand first.
type command struct {
	dir     string
	env     []string
	options []string // go before the subcommand
	wrap    func([]string) []string
	stdin   string
	timeout time.Duration
}

func (g command) input(stdin string) command {
	g.stdin = stdin
	return g
}

func (g command) with(settings ...string) command {
	g.options = slices.Clone(g.options)
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
	return g
}

func (g command) argv(args ...string) []string {
	argv := slices.Concat([]string{"git"}, g.with(settings...).options, args)
	if g.wrap != nil {
		return g.wrap(argv)
	}
	return argv
}

// stream sends git's output to stdout. If stdout fails, git is cut off and that error returned.
func (g command) stream(stdout io.Writer, args ...string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return fault.Config("git is not on PATH; install git 2.34 or later")
	}
	stderr := proc.Head{Limit: complaintLimit, Drain: true}
	exit, err := proc.Run(context.Background(), proc.Command{
		Argv: g.argv(args...), Dir: g.dir, Env: g.env, Timeout: g.timeout,
		Stdin: strings.NewReader(g.stdin), Stdout: stdout, Stderr: &stderr,
	})
	if err == nil && !exit.OK() {
		err = &failure{exit, complaint(string(stderr.Data))}
	}
	if err != nil {
		return fmt.Errorf("git %s in %s: %w", args[0], g.dir, err)
	}
	return nil
}

func (g command) run(args ...string) error { return g.stream(nil, args...) }

func (g command) bytes(args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := g.stream(&out, args...)
	return out.Bytes(), err
}

// text returns the output without its last newline.
func (g command) text(args ...string) (string, error) {
	out, err := g.bytes(args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// list returns the records of a subcommand that was given -z.
func (g command) list(args ...string) ([]string, error) {
	out, err := g.bytes(args...)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), nil
}

// ask is text for a subcommand that says "no" or "none" with status 1.
func (g command) ask(args ...string) (answer string, yes bool, err error) {
	answer, err = g.text(args...)
	if f, ok := errors.AsType[*failure](err); ok && f.exit == (proc.Exit{Code: 1}) {
		return "", false, nil
	}
	return answer, err == nil, err
}

// A failure is git's own refusal, as opposed to trouble in starting it.
type failure struct {
	exit proc.Exit
	said string
}

func (f *failure) Error() string {
	if f.said == "" {
		return f.exit.String()
	}
	return fmt.Sprintf("%s (%s)", f.said, f.exit)
}

// wasKilled reports that git had no chance to tidy up, as when memory runs out.
func wasKilled(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && (f.exit.TimedOut || f.exit.Code > 128)
}

// complaint makes one line of git's stderr, without its advice to people at a terminal.
func complaint(stderr string) string {
	var kept []string
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "hint:") && !strings.Contains(line, "core.fsyncObjectFiles") {
			kept = append(kept, strings.Fields(line)...)
		}
	}
	return redact(strings.Join(kept, " "))
}

// redact removes the user, the password and the query from each URL in text.
func redact(text string) string {
	return regexp.MustCompile(`(://)(?:\S*@)?([^\s?]*)(?:\?[^\s']*)?`).ReplaceAllString(text, "$1$2")
}
