package loop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/world"
)

// The helpers run inside a run's sandbox, whose supervisor ends whatever they leave behind.

func command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

// Wait runs a condition at intervals until it exits 0. The deadline also ends one that hangs.
func Wait(ctx context.Context, condition []string, deadline, every time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, fault.Again("%s did not succeed within %s", condition[0], deadline))
	defer cancel()
	return world.Poll(ctx, every, func() (bool, error) {
		err := command(ctx, condition...).Run()
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			return false, nil
		}
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		return true, err
	})
}

// An Action is something that must not happen twice.
type Action struct {
	// Dir holds the records, and Key names the action among them.
	Dir, Key string
	// Argv carries it out. With none, the caller does, if Once succeeds.
	Argv []string
	// Happened is a shell command that exits 0 if the action has taken effect, and 1 if it has not.
	Happened string
}

// Once carries the action out unless it may have happened. The intent is on disk first, so a try
// that failed or was killed is repeated only on the word of Happened.
func (a Action) Once(ctx context.Context) error {
	if err := os.MkdirAll(a.Dir, 0o700); err != nil {
		return err
	}
	record := filepath.Join(a.Dir, fmt.Sprintf("%x", sha256.Sum256([]byte(a.Key))))
	lock, err := durable.Try(record+".lock", 0)
	if errors.Is(err, durable.ErrLocked) {
		return fault.Again("%q is being done by another process", a.Key)
	} else if err != nil {
		return err
	}
	defer lock.Release()
	begun, done := "begun "+a.Key+"\n", "done "+a.Key+"\n"
	was, err := os.ReadFile(record)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case string(was) == done:
		return a.already()
	case err == nil && a.Happened == "":
		return fmt.Errorf("%q was begun before, and may have taken effect; give --happened, or remove %s to allow another try", a.Key, record)
	}
	if happened, err := a.happened(ctx); err != nil {
		return err
	} else if happened {
		return errors.Join(durable.Write(record, []byte(done), 0o600), a.already())
	}
	if err := durable.Write(record, []byte(begun), 0o600); err != nil || len(a.Argv) == 0 {
		return err
	}
	cmd := command(ctx, a.Argv...)
	cmd.Stdin = os.Stdin
	if err := cmd.Start(); err != nil { // nothing can have happened
		return errors.Join(err, os.Remove(record))
	}
	if err := cmd.Wait(); err != nil {
		if happened, _ := a.happened(ctx); !happened { // in doubt it stays begun
			return fmt.Errorf("%q: %s: %w", a.Key, a.Argv[0], err)
		}
	}
	return durable.Write(record, []byte(done), 0o600)
}

// already is success where Once was to act, and a refusal where the caller was.
func (a Action) already() error {
	if len(a.Argv) == 0 {
		return fmt.Errorf("%q has been done; do not do it again", a.Key)
	}
	fmt.Fprintf(os.Stderr, "%q has been done already\n", a.Key)
	return nil
}

func (a Action) happened(ctx context.Context) (bool, error) {
	if a.Happened == "" {
		return false, nil
	}
	cmd := command(ctx, "/bin/sh", "-c", a.Happened)
	cmd.Stdout = os.Stderr // a precheck's stdout is its input
	err := cmd.Run()
	if err == nil || cmd.ProcessState.ExitCode() == 1 {
		return err == nil, nil
	}
	return false, fault.Again("cannot tell whether %q has happened, so it is not tried: --happened: %w", a.Key, err)
}
