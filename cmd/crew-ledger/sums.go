package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/report"
	"nightcrew/pkg/world"
)

func sumFlags(more ...cli.Flag) []cli.Flag {
	return append(cli.ListFlags(more...), &cli.BoolFlag{Name: "csv", Usage: "print CSV"})
}

func costCommand(since cli.Flag) *cli.Command {
	return &cli.Command{
		Name: "cost", Usage: "print turns, tokens and cost, and name the waste",
		Description: "Cost is the client's own estimate at list price, also on a subscription.\n\nExample:\n   crew-ledger cost --by task --since 12h",
		Flags: sumFlags(since,
			&cli.StringFlag{Name: "by", Value: "role", Usage: "a row for each `KEY`: role, task, project, model or day"},
			&cli.IntFlag{Name: "limit", Value: 50, Usage: "with --by task, print the dearest `N`; 0 for all"}),
		Action: desk.With(0, 0, cost),
	}
}

func statsCommand(since cli.Flag) *cli.Command {
	return &cli.Command{
		Name: "stats", Usage: "print success, time, waiting, review scores and slot use by role",
		Description: "A score counts for the role whose work was reviewed. Rows in brackets are runs by code.\n\nExample:\n   crew-ledger stats --since 7d --csv",
		Flags:       sumFlags(since), Action: desk.With(0, 0, stats),
	}
}

func sinceOf(c *cli.Context) (time.Time, error) {
	if !c.IsSet("since") {
		return time.Time{}, nil
	}
	return cli.Past(c.String("since"), world.Now())
}

func cost(c *cli.Context, d *desk.Desk, _ []string) error {
	by, most := board.Grouping(c.String("by")), max(c.Int("limit"), 0)
	if !slices.Contains(board.Groupings, by) {
		return fault.Usage("cannot sum by %q; use one of %v", by, board.Groupings)
	}
	since, err := sinceOf(c)
	if err != nil {
		return err
	}
	roles, err := report.Costs(d.Board, board.ByRole, since, 0)
	rows := roles
	if err == nil && by != board.ByRole {
		rows, err = report.Costs(d.Board, by, since, most)
	}
	remarks := os.Stderr
	switch {
	case err != nil:
	case c.Bool("csv"):
		err = costCSV(by, rows)
	case cli.WantsJSON(c):
		err = cli.JSONLines(cli.Each(rows...))
	default:
		remarks = os.Stdout
		err = cli.Table(cli.Each(append(rows, report.SumOf(roles))...), strings.ToUpper(string(by))+" "+report.CostHeader, report.Cost.Cells)
	}
	if by == board.ByTask && most > 0 && len(rows) == most {
		fmt.Fprintf(os.Stderr, "These are the dearest %d; --limit 0 prints all.\n", most)
	}
	for _, waste := range report.Waste(roles) {
		fmt.Fprintln(remarks, "Waste:", waste.Text)
	}
	return err
}

func costCSV(by board.Grouping, rows []report.Cost) error {
	header := string(by) + ` runs unknown_cost_runs cost_usd input output cache_read cache_write input_usd output_usd
		cache_read_usd cache_write_usd wasted_usd turns cost_per_turn_usd context_per_turn`
	if by == board.ByTask {
		header += " title"
	}
	return cli.CSV(rows, header, func(r report.Cost) []any {
		k, s := r.Tokens, r.Split
		cells := []any{
			r.Key, r.Runs, r.Unknown, r.CostUSD, k.Input, k.Output, k.CacheRead, k.CacheWrite, s.Input, s.Output,
			s.CacheRead, s.CacheWrite, r.Wasted, r.Turns, r.PerTurn, r.ContextPerTurn,
		}
		if by == board.ByTask {
			cells = append(cells, r.Title)
		}
		return cells
	})
}

func stats(c *cli.Context, d *desk.Desk, _ []string) error {
	since, err := sinceOf(c)
	if err != nil {
		return err
	}
	rows, all, err := report.Stats(d.Board, d.Settings.Slots, since)
	switch {
	case err != nil:
		return err
	case c.Bool("csv"):
		const header = "role runs success_rate timeout_rate seconds mean_seconds mean_wait_seconds reviews mean_score slot_use"
		return cli.CSV(rows, header, func(s report.Stat) []any {
			return []any{s.Role, s.Runs, s.SuccessRate, s.TimeoutRate, s.Seconds, s.MeanSeconds, s.MeanWait, s.Reviews, s.MeanScore, s.SlotUse}
		})
	case !cli.WantsJSON(c):
		rows = append(rows, all)
	}
	return cli.List(c, cli.Each(rows...), report.StatHeader, report.Stat.Cells)
}
