// Command crew-mail sends and reads the crew's mail.
package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/relay"
)

func main() {
	relay.Main(&cli.App{
		Name:  "crew-mail",
		Usage: "send and read the crew's mail",
		Description: "Each mailbox is a Maildir, which mail programs can share.\n\n" +
			"Example:\n   mutt -f ~/.nightcrew/mail/owner",
		Commands: []*cli.Command{{
			Name: "send", ArgsUsage: "TO", Usage: "mail a role, which wakes it, or the owner",
			Description: "Mail for a role that does not exist goes to the owner.\n\n" +
				"Example:\n   echo \"What is left of the login work?\" | crew-mail send sage --subject Progress",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "subject", Usage: "the subject, as `TEXT`"},
				&cli.StringFlag{Name: "body", Value: "-", Usage: "the body, as `TEXT`", DefaultText: "stdin"},
			},
			Action: desk.With(1, 1, send),
		}, {
			Name: "read", ArgsUsage: "[NAME]", Usage: "print unread mail, oldest first, and then mark it read",
			Description: "NAME is your own by default.\n\nExample:\n   crew-mail read owner",
			Flags: []cli.Flag{
				cli.JSONFlag(),
				&cli.BoolFlag{Name: "peek", Usage: "leave it unread"},
				&cli.BoolFlag{Name: "all", Usage: "print read mail too, and mark none"},
			},
			Action: desk.With(0, 1, read),
		}, {
			Name: "notify", Usage: "pass the owner's new mail to the notify command, as each tick does",
			Description: "Example:\n   echo test | crew-mail send owner --subject Hello && crew-mail notify",
			Action:      desk.With(0, 0, func(_ *cli.Context, d *desk.Desk, _ []string) error { return d.Notify() }),
		}},
	})
}

func send(c *cli.Context, d *desk.Desk, args []string) error {
	body, err := relay.Text(c.String("body"))
	if err != nil {
		return err
	}
	box, err := d.Send(args[0], c.String("subject"), body)
	if err == nil && box != args[0] {
		fmt.Fprintf(os.Stderr, "crew-mail: %s cannot be given this message, so it went to %s\n", args[0], box)
	}
	return err
}

func read(c *cli.Context, d *desk.Desk, _ []string) error {
	name := cmp.Or(c.Args().First(), d.Actor)
	box, err := d.Mailbox(name)
	if err != nil {
		return err
	}
	list := box.Unread
	if c.Bool("all") {
		list = box.All
	}
	entries, err := list()
	if err != nil {
		return err
	}
	messages, err := mail.Load(entries)
	if err == nil {
		err = show(messages, c.Bool("json"))
	}
	if err != nil || c.Bool("peek") || c.Bool("all") {
		return err
	}
	return d.MarkRead(name, messages)
}

func show(messages []mail.Message, asJSON bool) error {
	if asJSON {
		return cli.JSONLines(cli.Each(messages...))
	}
	for _, m := range messages {
		_, err := fmt.Printf("From: %s\nDate: %s\nSubject: %s\n\n%s\n\n",
			cli.Line(m.From, 200), m.Date.Local().Format(time.DateTime), cli.Line(m.Subject, 2000), cli.Printable(m.Body))
		if err != nil {
			return err
		}
	}
	return nil
}
