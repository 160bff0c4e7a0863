package main

import (
	"cmp"
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/health"
	"nightcrew/pkg/home"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "find what would keep the crew from working tonight, and say how to fix it",
		Description: `Checks git, the client and its login, the projects and their gates, secrets, confinement,
the timers and the machine. With timers installed it looks from their environment, not this
shell's. It exits 1 if a finding is open; a note is only worth knowing.

Example:
  crew doctor --gate`,
		Flags:  []cli.Flag{cli.JSONFlag(), &cli.BoolFlag{Name: "gate", Usage: "also run each project's setup and gate, confined, on a fresh clone"}},
		Action: cli.AtHome(0, 0, doctor),
	}
}

func doctor(c *cli.Context, h home.Home) error {
	ctx, stop := cli.Interruptible()
	defer stop()
	report, timers := health.Doctor{Home: h, Gate: c.Bool("gate")}.Examine(ctx)
	if c.Bool("json") {
		return cmp.Or(cli.JSONLines(cli.Each(report...)), report.Err())
	}
	if err := cmp.Or(report.Print(os.Stdout), report.Err()); err != nil {
		return err
	}
	if timers {
		fmt.Fprintln(os.Stderr, "The crew is fit to work under its timers.")
	} else {
		fmt.Fprintln(os.Stderr, "The crew is fit to work from this shell; `crew install` puts it under timers.")
	}
	return nil
}

// examine is the part of the doctor's work that `crew run` does before it files a goal.
func examine(h home.Home, project string, gate bool) (open bool, err error) {
	ctx, stop := cli.Interruptible()
	defer stop()
	report, err := health.Doctor{Home: h, Gate: gate}.Project(ctx, project)
	if ctx.Err() != nil {
		return false, fault.Again("interrupted; nothing was filed")
	}
	return report.Err() != nil, cmp.Or(err, report.Print(os.Stderr))
}
