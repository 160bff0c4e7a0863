// Command crew-chat bridges the owner's Telegram chat and the crew's mail.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"nightcrew/pkg/chat"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func main() {
	project := &cli.StringFlag{Name: "project", Usage: "the `NAME` of the project that it is about"}
	cli.Main(&cli.App{
		Name: home.ChatProgram, Usage: "run the crew from one Telegram chat",
		Description: "Example:\n   crew-chat setup && crew install",
		Commands: []*cli.Command{{
			Name: "setup", Usage: "take a bot's token, and pair the owner by a one-time code",
			Description: "It reads the token from stdin; an empty line keeps the one in secrets.env.\n\nExample:\n   crew-chat setup <token.txt",
			Action:      with(0, setup),
		}, {
			Name: "run", Usage: "bridge until stopped",
			Description: "`crew install` runs this as a service.\n\nExample:\n   crew-chat run",
			Action:      with(0, run),
		}, {
			Name: "status", Usage: "say whether the bridge works; exit 1 if not",
			Description: "Example:\n   crew-chat status --json",
			Flags:       []cli.Flag{cli.JSONFlag()}, Action: with(0, status),
		}, {
			Name: "say", ArgsUsage: "TEXT", Usage: "send the owner a message; - reads stdin",
			Description: "It returns once the message is stored. The bridge sends it.\n\nExample:\n   crew-chat say \"The backup failed\" --urgent --attach backup.log",
			Flags: []cli.Flag{
				project, &cli.BoolFlag{Name: "urgent", Usage: "send it in the quiet hours too"},
				&cli.StringSliceFlag{Name: "attach", Usage: "send this `FILE` with it"},
			},
			Action: with(1, say),
		}, {
			Name: "ask", ArgsUsage: "TEXT", Usage: "ask the owner, wait, and print the answer",
			Description: "Example:\n   test \"$(crew-chat ask \"Deploy now?\" --option Yes --option No)\" = Yes && ./deploy",
			Flags: []cli.Flag{
				project, &cli.StringSliceFlag{Name: "option", Usage: "offer this `ANSWER` as one tap"},
				&cli.DurationFlag{Name: "timeout", Usage: "exit 75 after this `TIME`", DefaultText: "none"},
			},
			Action: with(1, ask),
		}},
	})
}

// with makes an action of a verb that is the owner's alone, and takes n arguments.
func with(n int, verb func(*cli.Context, home.Home) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if os.Getenv(home.RunVar) != "" {
			return errors.New("only the owner may use the chat; a run has `crew-mail send owner` and `crew-board ask`")
		}
		return cli.AtHome(n, n, verb)(c)
	}
}

func setup(_ *cli.Context, h home.Home) error {
	token, err := readToken()
	if err != nil {
		return err
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	if err := chat.Setup(ctx, h, strings.TrimSpace(token), os.Stdout); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Paired. `crew install` starts the bridge, and keeps it running.")
	return nil
}

func readToken() (string, error) {
	if !cli.IsTerminal(os.Stdin) {
		return home.ReadText(os.Stdin)
	}
	fmt.Fprint(os.Stderr, "The bot's token, from @BotFather (not shown): ")
	defer fmt.Fprintln(os.Stderr)
	token, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(token), err
}

func run(c *cli.Context, h home.Home) error {
	ctx, stop := cli.Interruptible()
	defer stop()
	err := chat.Run(ctx, h)
	if errors.Is(err, world.ErrDryRun) { // no failure, or a service manager would start it again and again
		cli.Warn(c.App.Name, err)
		return nil
	}
	return err
}

func status(c *cli.Context, h home.Home) error {
	s, err := chat.Status(h)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = cli.JSONLines(cli.Each(s))
	} else if s.Healthy {
		_, err = fmt.Printf("The bridge is healthy. Messages waiting to go out: %d.\n", s.Waiting)
	}
	if !s.Healthy {
		return fmt.Errorf("the bridge is unhealthy: %s", s.Problem)
	}
	return err
}

func say(c *cli.Context, h home.Home) (err error) {
	m := mail.Message{Project: c.String("project"), Urgent: c.Bool("urgent")}
	if m.Body, err = relay.Text(c.Args().First()); err != nil {
		return err
	}
	for _, path := range c.StringSlice("attach") {
		data, err := relay.ReadAll(path)
		if err != nil {
			return err
		}
		m.Files = append(m.Files, mail.File{Name: path, Data: data})
	}
	warnIfDown(c, h)
	return chat.Say(h, m)
}

func ask(c *cli.Context, h home.Home) (err error) {
	q := task.Question{Project: c.String("project"), Options: c.StringSlice("option")}
	if c.Duration("timeout") < 0 {
		return fault.Usage("--timeout cannot be negative")
	}
	if q.Text, err = relay.Text(c.Args().First()); err != nil {
		return err
	}
	warnIfDown(c, h)
	ctx, stop := cli.Interruptible()
	defer stop()
	answer, err := chat.Ask(ctx, h, q, c.Duration("timeout"))
	if err == nil {
		_, err = fmt.Println(answer)
	}
	return err
}

func warnIfDown(c *cli.Context, h home.Home) {
	if s, err := chat.Status(h); err != nil {
		cli.Warn(c.App.Name, fmt.Errorf("this will wait in the owner's mailbox: %w", err))
	} else if !s.Healthy {
		cli.Warn(c.App.Name, fmt.Errorf("this will wait for the bridge: %s", s.Problem))
	}
}
