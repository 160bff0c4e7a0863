package main

import (
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func verdictCommands() []*cli.Command {
	token := textFlag("token", "the `TOKEN` of your lease, needed once the task has been claimed again")
	lease := &cli.DurationFlag{Name: "lease", Value: time.Hour, Usage: "hold the task for this `TIME`"}
	score := &cli.IntFlag{Name: "score", Usage: "`N` from 0 to 10", DefaultText: "none"}
	return []*cli.Command{{
		Name: "done", ArgsUsage: "[ID]", Usage: "hand in a task; inside a run, its own",
		Description: "Example:\n   crew-board done --summary \"Added the route and its test\"",
		Flags:       []cli.Flag{textFlag("summary", "the result, as `TEXT`"), &cli.StringSliceFlag{Name: "attach", Usage: "keep this `FILE` with the result"}, token},
		Action:      verdict(task.OutDone, "summary"),
	}, {
		Name: "block", ArgsUsage: "[ID]", Usage: "stop a task that cannot go on without help",
		Description: "Example:\n   crew-board block --reason \"The task needs a Stripe test key\"",
		Flags:       []cli.Flag{textFlag("reason", "what is missing, as `TEXT`"), token},
		Action:      verdict(task.OutBlocked, "reason"),
	}, {
		Name: "approve", ArgsUsage: "[ID]", Usage: "let the reviewed commit land",
		Description: "Example:\n   crew-board approve --score 8 --summary \"Correct, and tested at its edges\"",
		Flags:       []cli.Flag{textFlag("summary", "why, as `TEXT`"), score},
		Action:      verdict(task.OutApproved, "summary"),
	}, {
		Name: "reject", ArgsUsage: "[ID]", Usage: "send the reviewed commit back",
		Description: "Example:\n   crew-board reject --score 4 --reason \"parse.go:31 panics on an empty line\"",
		Flags:       []cli.Flag{textFlag("reason", "the findings, as `TEXT`"), score},
		Action:      verdict(task.OutRejected, "reason"),
	}, {
		Name: "claim", Usage: "lease a ready task to an outside worker, who takes no slot",
		Description: "Prints the id, or with --json the task, whose lease.token proves the claim. Exits 75 if nothing is ready.\n\n" +
			"Example:\n   id=$(crew-board claim --role builder) && ./work \"$id\" && crew-board done \"$id\"",
		Flags:  []cli.Flag{textFlag("role", "claim a task of this `ROLE`"), lease, cli.JSONFlag()},
		Action: desk.With(0, 0, claim),
	}, {
		Name: "renew", ArgsUsage: "ID", Usage: "extend a lease",
		Description: "Example:\n   crew-board renew 12 --lease 30m",
		Flags:       []cli.Flag{lease, token},
		Action: onTask(func(c *cli.Context, d *desk.Desk, id int64) error {
			return d.Renew(id, c.String("token"), c.Duration("lease"))
		}),
	}}
}

func verdict(outcome task.Outcome, flag string) cli.ActionFunc {
	return onTask(func(c *cli.Context, d *desk.Desk, id int64) (err error) {
		v := task.Verdict{Outcome: outcome}
		if v.Text, err = text(c, flag); err != nil {
			return err
		}
		if c.IsSet("score") {
			v.Score = new(c.Int("score"))
		}
		var files []desk.Attachment
		for _, path := range c.StringSlice("attach") {
			data, err := relay.ReadAll(path)
			if err != nil {
				return err
			}
			files = append(files, desk.Attachment{Name: path, Data: data})
		}
		if err = d.Verdict(id, v, files, c.String("token")); err == nil && !d.IsOwner() {
			fmt.Fprintln(os.Stderr, "Recorded. It takes effect when you end your run.")
		}
		return err
	})
}

func claim(c *cli.Context, d *desk.Desk, _ []string) error {
	if !c.IsSet("role") || c.Duration("lease") <= 0 {
		return fault.Usage("give --role, and a --lease above zero if any")
	}
	t, err := d.Claim(c.String("role"), c.Duration("lease"))
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return cli.JSONLines(cli.Each(t))
	}
	if t.Leases > 1 {
		fmt.Fprintf(os.Stderr, "crew-board: task %d was claimed before; finish it with --token %s\n", t.ID, t.Lease.Token)
	}
	_, err = fmt.Println(t.ID)
	return err
}
