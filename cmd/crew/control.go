package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/shift"
)

func controlCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "pause", Usage: "start nothing more; running work goes on",
		Description: "Example:\n   crew pause --for 2h --reason \"Demo at three\"",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` for the status"},
			&cli.DurationFlag{Name: "for", Usage: "go on by itself after this `TIME`", DefaultText: "until resumed"},
		},
		Action: desk.With(0, 0, func(c *cli.Context, d *desk.Desk, _ []string) error {
			err := d.Pause(c.String("reason"), c.Duration("for"))
			if err == nil {
				fmt.Fprintln(os.Stderr, "Paused; running work goes on. `crew resume` lifts it.")
			}
			return err
		}),
	}, {
		Name: "resume", Usage: "lift pauses, usage limits and open breakers",
		Description: "Example:\n   crew resume && crew run",
		Action: desk.With(0, 0, func(_ *cli.Context, d *desk.Desk, _ []string) error {
			lifted, err := d.Resume()
			for _, h := range lifted {
				fmt.Fprintln(os.Stderr, "Lifted:", cli.Line(h.Reason, 200))
			}
			if err == nil && len(lifted) == 0 {
				fmt.Fprintln(os.Stderr, "There was nothing to lift; `crew status` says what waits.")
			}
			return err
		}),
	}, {
		Name: "stop", ArgsUsage: "[RUN]", Usage: "pause, and end every run with its work saved; or end one run",
		Description: "No attempt is spent. A run that is stopped alone starts again with the next tick;\n" +
			"`crew-board cancel` ends its task. If the board or crew.toml is broken, it ends every run but cannot pause.\n\nExample:\n   crew stop",
		Action: stop,
	}}
}

func stop(c *cli.Context) error {
	args, err := cli.Args(c, 0, 1)
	if err != nil {
		return err
	}
	var id int64
	if len(args) == 1 {
		if id, err = cli.ID(args[0]); err != nil {
			return err
		}
	}
	stopped, err := shift.Stop(id)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Runs stopped, with their work saved: %d.\n", stopped)
	if id == 0 {
		fmt.Fprintln(os.Stderr, "Nothing starts until `crew resume`.")
	}
	return nil
}
