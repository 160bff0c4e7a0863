package main

import (
	"cmp"
	"encoding/json"
	"os"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/intake"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func ingestCommand() *cli.Command {
	return &cli.Command{
		Name: "ingest", ArgsUsage: "[FILE]", Usage: "turn the Go, Node and Python stack traces in a log into tasks",
		Description: "Each kind of crash gets one task, which is reopened if the crash comes back. It prints a JSON line\n" +
			"whenever it files, reopens or counts one.\n\nExample:\n   journalctl -f -n 0 -u shop | crew-board ingest --project shop",
		Flags: []cli.Flag{
			textFlag("project", "the project's `NAME`; a sole project is the default"),
			&cli.StringFlag{Name: "role", Usage: "the `ROLE` that mends them", DefaultText: "builder"},
			&cli.IntFlag{Name: "priority", Value: 1, Usage: "`N` from 0, the highest, to 9"},
			&cli.IntFlag{Name: "per-hour", Value: 5, Usage: "file or reopen at most `N` tasks an hour in the project"},
			&cli.DurationFlag{Name: "grace", Value: 24 * time.Hour, Usage: "the `TIME` that a fix has to be deployed in, before the crash reopens its task"},
		},
		Action: desk.With(0, 1, ingest),
	}
}

func ingest(c *cli.Context, d *desk.Desk, _ []string) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	in := intake.Intake{
		Desk: d, Spec: task.Spec{Role: c.String("role"), Project: c.String("project"), Priority: c.Int("priority")},
		PerHour: c.Int("per-hour"), Grace: c.Duration("grace"), Out: func(s intake.Sighting) error { return out.Encode(s) },
	}
	if in.PerHour < 1 || in.PerHour > 1000 || in.Grace < 0 {
		return fault.Usage("--per-hour must be from 1 to 1000, and --grace a time such as 2h, or 0")
	}
	log, err := relay.Open(cmp.Or(c.Args().First(), "-"))
	if err != nil {
		return err
	}
	defer log.Close()
	ctx, stop := cli.Interruptible()
	defer stop()
	return in.Run(ctx, log)
}
