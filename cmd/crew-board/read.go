package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

const many = 1 << 20

func limitFlag(usual int) cli.Flag {
	return &cli.IntFlag{Name: "limit", Value: usual, Usage: "print at most `N` tasks; 0 for all"}
}

func filterFlags(limit int) []cli.Flag {
	return cli.ListFlags(
		&cli.StringSliceFlag{Name: "status", Usage: "only tasks with this `STATUS`"},
		textFlag("role", "only this `ROLE`'s tasks"), textFlag("project", "only tasks in the project `NAME`"),
		&cli.Int64Flag{Name: "epic", Usage: "only the parts of the task `ID`", DefaultText: "none"}, limitFlag(limit))
}

func readCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "list", Usage: "list tasks by id; as a table, the newest 200",
		Description: "Example:\n   crew-board list --status blocked",
		Flags:       filterFlags(0), Action: desk.With(0, 0, list),
	}, {
		Name: "search", ArgsUsage: "WORD...", Usage: "list the tasks whose text, summary or notes have every word, newest first",
		Description: "Example:\n   crew-board search login timeout",
		Flags:       filterFlags(50), Action: desk.With(1, 20, list),
	}, {
		Name: "ready", Usage: "list the open tasks whose dependencies are finished, in rule order",
		Description: "Example:\n   crew-board ready --limit 3",
		Flags:       cli.ListFlags(limitFlag(0), textFlag("role", "only this `ROLE`'s tasks")), Action: desk.With(0, 0, ready),
	}, {
		Name: "show", ArgsUsage: "ID", Usage: "print a task with its notes, its runs and what it waits for",
		Description: "Example:\n   crew-board show 12",
		Flags:       []cli.Flag{cli.JSONFlag()}, Action: onTask(show),
	}, {
		Name: "why", ArgsUsage: "ID", Usage: "tell a task's story in order, and what it waits for now",
		Description: "Example:\n   crew-board why 12",
		Flags:       []cli.Flag{cli.JSONFlag()}, Action: onTask(why),
	}, {
		Name: "graph", ArgsUsage: "[ID]", Usage: "print the dependencies of the unfinished tasks, or of one task, as Mermaid or DOT",
		Description: "An arrow leads to the task that waits; a dotted one, from a part to its epic.\n\n" +
			"Example:\n   crew-board graph --format dot | dot -Tsvg >board.svg",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "mermaid", Usage: "the `LANGUAGE`: mermaid or dot"},
			&cli.BoolFlag{Name: "all", Usage: "with the finished tasks"}, textFlag("project", "only tasks in the project `NAME`"),
			&cli.IntFlag{Name: "limit", Value: 300, Usage: "refuse more than `N` tasks; 0 for no limit"},
		},
		Action: desk.With(0, 1, graph),
	}, {
		Name: "wait", ArgsUsage: "ID...", Usage: "wait until each task is done, cancelled or blocked",
		Description: "Exits 0 if all are done, 1 if one is not, and 75 at the timeout.\n\nExample:\n   crew-board wait 12 13 --timeout 1h && make deploy",
		Flags:       []cli.Flag{&cli.DurationFlag{Name: "timeout", Usage: "give up after this `TIME`", DefaultText: "never"}},
		Action:      desk.With(1, many, wait),
	}}
}

func printTasks(c *cli.Context, tasks iter.Seq2[task.Task, error]) error {
	return cli.List(c, tasks, "ID STATUS ROLE PRIORITY AFTER TITLE", func(t task.Task) []any {
		return []any{t.ID, t.Status, t.Role, t.Priority, cli.Line(strings.Trim(fmt.Sprint(t.After), "[]"), 16), cli.Line(t.Title, 80)}
	})
}

// tableRows keeps a person from being shown all of history.
const tableRows = 200

func list(c *cli.Context, d *desk.Desk, words []string) error {
	f := board.Filter{Role: c.String("role"), Project: c.String("project"), Epic: c.Int64("epic"), Limit: c.Int("limit")}
	for _, typed := range c.StringSlice("status") {
		for status := range strings.SplitSeq(typed, ",") {
			if !slices.Contains(task.Statuses, task.Status(status)) {
				return fault.Usage("unknown status %q; use one of %v", status, task.Statuses)
			}
			f.Statuses = append(f.Statuses, task.Status(status))
		}
	}
	if len(words) > 0 {
		return printTasks(c, d.Board.Search(f, strings.Fields(strings.Join(words, " "))))
	}
	if cli.WantsJSON(c) || c.IsSet("limit") {
		return printTasks(c, d.Board.Tasks(f))
	}
	f.Newest, f.Limit = true, tableRows+1
	tasks, err := board.Collect(d.Board.Tasks(f))
	if err != nil {
		return err
	}
	if len(tasks) > tableRows {
		tasks = tasks[:tableRows]
		defer fmt.Fprintf(os.Stderr, "These are the newest %d; --limit 0 lists them all.\n", tableRows)
	}
	slices.Reverse(tasks)
	return printTasks(c, cli.Each(tasks...))
}

func ready(c *cli.Context, d *desk.Desk, _ []string) error {
	if c.Int("limit") <= 0 {
		return printTasks(c, d.Board.AllReady(c.String("role")))
	}
	tasks, err := d.Ready(c.String("role"), c.Int("limit"))
	if err != nil {
		return err
	}
	return printTasks(c, cli.Each(tasks...))
}

func wait(c *cli.Context, d *desk.Desk, args []string) error {
	ids, err := cli.IDs(args)
	if err != nil {
		return err
	}
	ctx, cancel := context.Background(), func() {}
	if c.IsSet("timeout") {
		ctx, cancel = context.WithTimeoutCause(ctx, c.Duration("timeout"), fault.Again("still waiting after %s", c.Duration("timeout")))
	}
	defer cancel()
	tasks, err := d.Await(ctx, ids)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if t.Status != task.Done {
			err = errors.Join(err, fmt.Errorf("task %d is %s: %s", t.ID, t.Status, t.Reason))
		}
	}
	return err
}
