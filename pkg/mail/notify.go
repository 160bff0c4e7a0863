package mail

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/emersion/go-maildir"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/world"
)

const notifyTimeout = 30 * time.Second

// Unpassed lists the owner's unread messages that the notify command has not yet taken.
// Maildir's P flag, "passed", records those that it has.
func Unpassed(h home.Home) ([]Entry, error) {
	return Box(h.Mailbox(home.Owner)).list(func(e Entry) bool { return e.unread() && !e.has(maildir.FlagPassed) })
}

// Notify gives each unpassed message to command, oldest first, and stops at the first failure.
// The command reads the subject and the body on stdin, and has CREW_SUBJECT and CREW_FROM set:
// no text of a message ever becomes part of a command line.
func Notify(h home.Home, command []string) error {
	if len(command) == 0 {
		return nil
	}
	lock, err := durable.Acquire(h.LockFile("notify"))
	if err != nil {
		return err
	}
	defer lock.Release()
	entries, err := Unpassed(h)
	if err != nil {
		return err
	}
	messages, err := Load(entries)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if err := pass(h, command, m); err != nil {
			return fmt.Errorf("notify command %s: %w", command[0], err)
		}
		if err := Box(h.Mailbox(home.Owner)).mark(maildir.FlagPassed, m.Key); err != nil {
			return err
		}
	}
	return nil
}

func pass(h home.Home, command []string, m Message) error {
	if err := world.Outbound("notify the owner"); err != nil {
		return err
	}
	output := proc.NewTail(300)
	subject := cli.Line(m.Subject, 300)
	exit, err := proc.Run(context.Background(), proc.Command{
		Argv: command, Dir: string(h), Timeout: notifyTimeout, Stdout: output,
		Env:   append(os.Environ(), "CREW_SUBJECT="+subject, "CREW_FROM="+cli.Line(m.From, 100)),
		Stdin: strings.NewReader(subject + "\n\n" + m.Body + "\n"),
	})
	if err == nil && !exit.OK() {
		err = fmt.Errorf("%s: %s", exit, cli.Line(output.String(), 300))
	}
	return err
}
