// Command crew-ledger reads, adds to, sums up and verifies the ledger.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/world"
)

func main() {
	since := &cli.StringFlag{Name: "since", Usage: "only from this `TIME` on: 8h, 2d, 22:00 or a date"}
	relay.Main(&cli.App{
		Name:        "crew-ledger",
		Usage:       "read, add to, sum up and verify the record of every action",
		Description: "The ledger is also a plain file.\n\nExample:\n   tail -F ~/.nightcrew/ledger.jsonl | jq -c '[.type, .task]'",
		Commands: []*cli.Command{{
			Name: "tail", Usage: "print the latest events as JSON lines",
			Description: "Example:\n   crew-ledger tail -f --type run.ended --role builder",
			Flags: []cli.Flag{
				&cli.IntFlag{Name: "lines", Aliases: []string{"n"}, Value: 20, Usage: "print the last `N`; 0 for all, which --since and --task imply"},
				&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on printing new events"},
				&cli.StringSliceFlag{Name: "type", Usage: "only this `TYPE` (run.ended) or family (run)"},
				&cli.StringFlag{Name: "role", Usage: "only events about this `ROLE`"},
				&cli.Int64Flag{Name: "task", Usage: "only events about the task `ID`", DefaultText: "all"},
				&cli.BoolFlag{Name: "json", Hidden: true}, since,
			},
			Action: desk.With(0, 0, tail),
		}, {
			Name: "add", ArgsUsage: "TYPE [TEXT]", Usage: "record an event of your own",
			Description: "Example:\n   crew-ledger add publish.finished \"v1.4 is live\" --actor release.sh",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "actor", Usage: "the `NAME` of who did it"},
				&cli.Int64Flag{Name: "task", Usage: "the `ID` of the task that it is about", DefaultText: "none"},
			},
			Action: desk.With(1, 2, add),
		}, {
			Name: "verify", Usage: "exit 0 if the ledger is whole and agrees with the board",
			Description: "Example:\n   crew-ledger verify",
			Action:      desk.With(0, 0, verify),
		}, costCommand(since), statsCommand(since)},
	})
}

func tail(c *cli.Context, d *desk.Desk, _ []string) error {
	f := board.EventFilter{Types: c.StringSlice("type"), Role: c.String("role"), Task: c.Int64("task"), Last: c.Int("lines")}
	if !c.IsSet("lines") && (c.IsSet("since") || c.IsSet("task")) {
		f.Last = 0
	}
	if c.IsSet("since") {
		since, err := sinceOf(c)
		if err != nil {
			return err
		}
		if f.After, err = d.Board.SeqBefore(since); err != nil {
			return err
		}
	}
	out := bufio.NewWriter(os.Stdout)
	return world.Poll(context.Background(), 100*time.Millisecond, func() (done bool, err error) {
		if f.UpTo, err = d.Board.LastSeq(); f.UpTo > f.After {
			for line, err := range d.Board.Lines(f) {
				if err != nil {
					return false, err
				}
				fmt.Fprintln(out, line)
			}
		}
		f.After, f.Last = f.UpTo, 0
		return !c.Bool("follow"), cmp.Or(err, out.Flush())
	})
}

func add(c *cli.Context, d *desk.Desk, args []string) error {
	text, err := relay.Text(c.Args().Get(1))
	if err != nil {
		return err
	}
	return d.Record(args[0], text, c.String("actor"), c.Int64("task"))
}

func verify(_ *cli.Context, d *desk.Desk, _ []string) error {
	agree, findings, err := d.Board.Verify(0)
	if err != nil {
		return err
	}
	more, err := d.Board.Audit()
	for _, f := range append(findings, more...) {
		err = errors.Join(err, errors.New(f.String()))
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "The ledger is whole: its %d events agree with the board.\n", agree)
	}
	return err
}
