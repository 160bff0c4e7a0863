package main

import (
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/report"
)

func watchCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "status", Usage: "show what runs, what waits, and what needs you",
		Description: "Example:\n   crew status --json | jq .paused",
		Flags:       []cli.Flag{cli.JSONFlag()},
		Action:      desk.With(0, 0, status),
	}, {
		Name: "logs", ArgsUsage: "[RUN]", Usage: "print a run's transcript, or a gate's log, in readable form",
		Description: "By default, the newest. `crew status` and `crew-board show TASK` name the others.\n\nExample:\n   crew logs -f 17",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on until the run ends"}},
		Action:      desk.With(0, 1, logs),
	}}
}

func logs(c *cli.Context, d *desk.Desk, args []string) (err error) {
	var id int64
	if len(args) == 1 {
		id, err = cli.ID(args[0])
	} else {
		id, err = d.Board.NewestRun()
	}
	if err != nil {
		return err
	}
	return report.Logs(os.Stdout, d.Home, d.Board, id, c.Bool("follow"))
}

func status(c *cli.Context, d *desk.Desk, _ []string) error {
	crew, err := d.Home.Crew()
	if err != nil {
		return err
	}
	s, err := report.StatusOf(crew, d.Board)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return cli.JSONLines(cli.Each(s))
	}
	return s.Print(os.Stdout)
}
