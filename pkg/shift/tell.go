package shift

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Tell mails the chief, ticks until the chief has dealt with the message, and prints what the
// chief has said since. The runs that it starts go on without it.
func Tell(d *desk.Desk, text string) error {
	if _, err := d.Home.Role(home.Chief); err != nil {
		return fmt.Errorf("%w; `crew init` puts the chief back", err)
	}
	secrets, err := d.Home.Secrets()
	if err != nil {
		return err
	}
	began, text := world.Now(), runner.RedactText(text, secrets)
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if _, err := d.Send(home.Chief, cli.Line(first, 60), text); err != nil {
		return err
	}
	inbox := mail.Box(d.Home.Mailbox(home.Chief))
	sent, err := inbox.Unread()
	if err != nil {
		return err
	}
	ctx, restore := cli.Interruptible()
	defer restore()
	ticker := dispatch.Dispatcher{Home: d.Home, Board: d.Board, Chain: true}
	err = ticker.Loop(ctx, func(r dispatch.Report, err error) (bool, error) {
		unread, unlisted := inbox.Unread()
		if err = errors.Join(err, unlisted, ticker.SetAlarm(r)); err != nil {
			return true, err
		}
		if !slices.ContainsFunc(unread, func(e mail.Entry) bool { return slices.Contains(sent, e) }) {
			return true, nil
		}
		return false, ChiefWaits(d)
	})
	return errors.Join(err, printAnswers(d, began))
}

// ChiefWaits returns why the chief will not answer soon, if it will not.
func ChiefWaits(d *desk.Desk) error {
	c, err := d.Home.Crew()
	if err != nil {
		return err
	}
	t, err := d.Board.Keyed(dispatch.MailKey(home.Chief))
	if err != nil || t.ID == 0 {
		return err
	}
	v, err := dispatch.Look(c, d.Board, world.Now())
	if err != nil {
		return err
	}
	if _, wait := v.Decide(t); wait != nil && wait.Who != task.ByCrew {
		return fault.Again("your message is kept, but the chief cannot answer now: %s", wait)
	}
	return nil
}

func printAnswers(d *desk.Desk, since time.Time) error {
	box, err := d.Mailbox(home.Owner)
	if err != nil {
		return err
	}
	entries, err := box.All() // the chat may have taken them already
	if err != nil {
		return err
	}
	newest, err := mail.Load(entries[max(0, len(entries)-50):])
	newest = slices.DeleteFunc(newest, func(m mail.Message) bool { return m.From != home.Chief || m.Arrived.Before(since) })
	for _, m := range newest {
		fmt.Println(cli.Printable(m.Body))
	}
	return errors.Join(err, d.MarkRead(home.Owner, newest))
}
