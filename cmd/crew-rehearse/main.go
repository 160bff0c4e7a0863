// Command crew-rehearse plays a day in a copy of the crew, and reports what would go wrong.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/rehearse"
	"nightcrew/pkg/run"
	"nightcrew/pkg/world"
)

func main() {
	cli.Main(&cli.App{
		Name: "crew-rehearse", Usage: "play a day in a copy of the crew, and report what would go wrong",
		Description: "It fires every timer on a virtual clock, offline, with a stand-in for the model. It prints a\n" +
			"timeline and the expected model calls, and exits 1 on a finding. Nothing real is changed.\n\n" +
			"Example:\n   crew rehearse --for 24h --fault limit --fault crash",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "for", Value: "24h", Usage: "the `SPAN` to play, such as 8h or 7d"},
			&cli.StringSliceFlag{Name: "fault", Usage: "have the next model call meet a `FAULT`: " + strings.Join(run.Faults, ", ")},
			&cli.StringFlag{Name: "cost", Value: "0.10", Usage: "the `DOLLARS` that a call costs, for a role with no record"},
			&cli.BoolFlag{Name: "keep", Usage: "keep the copy, which holds your secrets, and say where it is"},
			cli.JSONFlag(),
		},
		Action: cli.AtHome(0, 0, play),
	})
}

func play(c *cli.Context, h home.Home) error {
	r, now := rehearse.Rehearsal{Home: h, Faults: c.StringSlice("fault"), Keep: c.Bool("keep")}, world.Now()
	end, err := cli.Future(c.String("for"), now)
	if r.Span = end.Sub(now); err != nil || r.Span <= 0 || r.Span > rehearse.MaxSpan {
		return fault.Usage("--for %s is not a span of up to 31 days, such as 24h or 7d", c.String("for"))
	}
	if r.Cost, err = strconv.ParseFloat(c.String("cost"), 64); err != nil || !(r.Cost >= 0 && r.Cost < 1e6) {
		return fault.Usage("--cost %s is not a number of dollars, such as 0.50", c.String("cost"))
	}
	for _, f := range r.Faults {
		if !slices.Contains(run.Faults, f) {
			return fault.Usage("no fault %q; there are: %s", f, strings.Join(run.Faults, ", "))
		}
	}
	fmt.Fprintf(os.Stderr, "Rehearsing until %s, in a copy of %s.\n", end.Format("Mon Jan _2 15:04"), r.Home)
	ctx, stop := cli.Interruptible()
	defer stop()
	result, err := r.Play(ctx)
	switch {
	case err != nil:
	case c.Bool("json"):
		err = cli.JSONLines(cli.Each(result))
	default:
		err = result.Print(os.Stdout)
	}
	return cmp.Or(err, result.Findings.Err())
}
