// Command dispatch makes one tick: it reaps dead runs, fills the free slots and exits.
package main

import (
	"errors"
	"fmt"
	"os"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

func main() {
	cli.Main(&cli.App{
		Name:  "dispatch",
		Usage: "reap dead runs, fill the free slots, and exit",
		Description: "Each run that it starts ticks again when it ends, so one call sets the whole board going.\n\n" +
			"Example:\n   dispatch --explain",
		Flags: cli.ListFlags(
			&cli.BoolFlag{Name: "explain", Usage: "start nothing: say what would start, and why each other task waits"},
			&cli.BoolFlag{Name: "wait", Usage: "stay, and tick, for as long as a retry or a pause has yet to run out"},
			&cli.BoolFlag{Name: "timer", Usage: "record that the installed timer has fired"},
		),
		Action: tick,
	})
}

func tick(c *cli.Context) error {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return err
	}
	h, err := home.Locate()
	if err != nil {
		return err
	}
	if !c.Bool("explain") {
		h.Woken() // before anything can fail, or the path unit would start us again and again
	}
	if _, err = home.Find(); err != nil {
		return err
	}
	if c.Bool("timer") {
		if err := service.Ticked(h); err != nil {
			cli.Warn(c.App.Name, err)
		}
	}
	b, err := board.Open(h)
	if err != nil {
		return err
	}
	defer b.Close()
	d := dispatch.Dispatcher{Home: h, Board: b, Chain: true}
	switch {
	case c.Bool("explain"):
		return explain(c, d)
	case c.Bool("wait"):
		ctx, stop := cli.Interruptible()
		defer stop()
		return d.Alarm(ctx)
	}
	report, err := d.Tick()
	for _, r := range report.Started {
		fmt.Fprintf(os.Stderr, "dispatch: started %s\n", r.Name())
	}
	return errors.Join(err, d.SetAlarm(report))
}

func explain(c *cli.Context, d dispatch.Dispatcher) error {
	crew, err := d.Home.Crew()
	if err != nil {
		return err
	}
	return cli.List(c, dispatch.Explain(crew, d.Board), "TASK STEP ROLE TITLE WHY", func(e dispatch.Explanation) []any {
		why := "would start now"
		if !e.Starts {
			why = e.String()
		}
		return []any{e.Task, e.Step, e.Role, cli.Line(e.Title, 40), why}
	})
}
