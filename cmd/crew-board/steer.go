package main

import (
	"cmp"
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/relay"
)

func steerCommands() []*cli.Command {
	note := []cli.Flag{textFlag("note", "`TEXT` for the task's next run")}
	return []*cli.Command{{
		Name: "note", ArgsUsage: "ID TEXT", Usage: "add to what a task's later runs are told",
		Description: "Example:\n   crew-board note 12 \"The staging database is read-only\"",
		Action:      desk.With(1, 2, addNote),
	}, {
		Name: "dep", ArgsUsage: "ID", Usage: "make a task wait for others, or no longer",
		Description: "A change that would make a cycle is refused.\n\nExample:\n   crew-board dep 14 --after 12 --remove 13",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "after", Usage: "wait for the task `ID`"},
			&cli.StringSliceFlag{Name: "remove", Usage: "no longer wait for the task `ID`"},
		},
		Action: onTask(dep),
	}, {
		Name: "unblock", ArgsUsage: "ID", Usage: "have a blocked task go on from where it stopped, with fresh attempts",
		Description: "Example:\n   crew-board unblock 12 --note \"The key is now in secrets.env\"",
		Flags:       note, Action: withNote((*desk.Desk).Unblock),
	}, {
		Name: "retry", ArgsUsage: "ID", Usage: "have a blocked, cancelled or delayed task worked on again now",
		Description: "It starts a new conversation, on the files that were saved.\n\nExample:\n   crew-board retry 12",
		Flags:       note, Action: withNote((*desk.Desk).Retry),
	}, {
		Name: "cancel", ArgsUsage: "ID", Usage: "end a task and its parts, and block the tasks after it",
		Description: "A run of it is stopped, and its files are kept.\n\nExample:\n   crew-board cancel 12 --reason \"No longer needed\"",
		Flags:       []cli.Flag{textFlag("reason", "why, as `TEXT`")},
		Action: onTask(func(c *cli.Context, d *desk.Desk, id int64) error {
			blocked, err := d.Cancel(id, c.String("reason"))
			if err == nil && len(blocked) > 0 {
				fmt.Fprintf(os.Stderr, "crew-board: tasks %v were to come after it, and are now blocked; unblock or cancel each\n", blocked)
			}
			return err
		}),
	}}
}

func addNote(_ *cli.Context, d *desk.Desk, args []string) error {
	if len(args) == 1 && d.IsOwner() {
		return fault.Usage("give the task's id and the text, as in `crew-board note 12 TEXT`")
	} else if len(args) == 1 {
		args = []string{fmt.Sprint(d.Run.Task), args[0]}
	}
	id, badID := cli.ID(args[0])
	text, err := relay.Text(args[1])
	if err := cmp.Or(badID, err); err != nil {
		return err
	}
	return d.Note(id, text)
}

func withNote(verb func(*desk.Desk, int64, string) error) cli.ActionFunc {
	return onTask(func(c *cli.Context, d *desk.Desk, id int64) error {
		note, err := text(c, "note")
		if err != nil {
			return err
		}
		return verb(d, id, note)
	})
}

func dep(c *cli.Context, d *desk.Desk, id int64) error {
	add, badAdd := cli.IDs(c.StringSlice("after"))
	remove, badRemove := cli.IDs(c.StringSlice("remove"))
	if err := cmp.Or(badAdd, badRemove); err != nil {
		return err
	}
	if len(add)+len(remove) == 0 {
		return fault.Usage("give --after ID or --remove ID")
	}
	return d.Dep(id, add, remove)
}
