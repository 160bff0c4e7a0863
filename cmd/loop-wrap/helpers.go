package main

import (
	"math"
	"os"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/loop"
)

func waitCommand() *cli.Command {
	return &cli.Command{
		Name: "wait", ArgsUsage: "-- COMMAND [ARG]...", Usage: "run a command until it succeeds; exit 75 at the deadline",
		Description: "Example:\n   loop-wrap wait --timeout 2m -- test -s export.csv",
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "timeout", Value: time.Minute, Usage: "give up after this `SPAN`"},
			&cli.DurationFlag{Name: "every", Value: time.Second, Usage: "the `SPAN` between tries"},
		},
		Action: func(c *cli.Context) error {
			args, err := cli.Args(c, 1, math.MaxInt)
			if err != nil {
				return err
			}
			if min(c.Duration("timeout"), c.Duration("every")) <= 0 {
				return fault.Usage("--timeout and --every must be above zero, such as 30s")
			}
			return loop.Wait(c.Context, args, c.Duration("timeout"), c.Duration("every"))
		},
	}
}

func onceCommand() *cli.Command {
	return &cli.Command{
		Name: "once", ArgsUsage: "KEY [-- COMMAND [ARG]...]", Usage: "do something at most once, across attempts and firings",
		Description: "A try that failed or was killed is repeated only if --happened says that it had no effect.\n" +
			"With no command, exit status 0 means: go ahead, and do it yourself.\n\n" +
			"Example:\n   loop-wrap once invoice-17 --happened './is-paid 17' -- ./pay 17",
		Flags: []cli.Flag{&cli.StringFlag{Name: "happened", Usage: "a shell `COMMAND` that exits 0 if it has taken effect, and 1 if not"}},
		Action: func(c *cli.Context) error {
			args, err := cli.Args(c, 1, math.MaxInt)
			if err != nil {
				return err
			}
			a := loop.Action{Dir: os.Getenv(loop.OnceVar), Key: args[0], Argv: args[1:], Happened: c.String("happened")}
			if a.Dir == "" || a.Key == "" {
				return fault.Usage("it needs a KEY that is not empty and, outside a loop, %s set to a folder for its records", loop.OnceVar)
			}
			return a.Once(c.Context)
		},
	}
}
