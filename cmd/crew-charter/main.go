// Command crew-charter shows how the roles' charters have done, and changes them.
package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/charter"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func main() {
	relay.Main(&cli.App{
		Name: "crew-charter", Usage: "list, compare, approve and revert the versions of the roles' charters",
		Description: "A charter is agents/ROLE/SYSTEM.md, which you may also edit by hand.\n\nExample:\n   crew charter list builder",
		Commands: []*cli.Command{{
			Name: "list", ArgsUsage: "[ROLE]", Usage: "show how each role's charter does, or each version of one", Flags: cli.ListFlags(),
			Description: "It counts each task once, by the first try, within a role's latest 500 runs.\n\nExample:\n   crew charter list builder",
			Action:      desk.With(0, 1, list),
		}, {
			Name: "show", ArgsUsage: "ROLE [VERSION]", Usage: "print a charter",
			Description: "Example:\n   crew charter show builder 3fa9",
			Action: desk.With(1, 2, func(c *cli.Context, d *desk.Desk, args []string) error {
				text, _, err := charter.Text(d.Home, args[0], c.Args().Get(1))
				return show(text, err)
			}),
		}, {
			Name: "diff", ArgsUsage: "ROLE [FROM [TO]]", Usage: "compare two versions",
			Description: "With no version it shows the open proposal, or else the last change. TO is by default the one in force.\n\n" +
				"Example:\n   crew charter diff builder",
			Action: desk.With(1, 3, func(c *cli.Context, d *desk.Desk, args []string) error {
				return show(charter.Compare(d.Home, d.Board, args[0], c.Args().Get(1), c.Args().Get(2)))
			}),
		}, {
			Name: "propose", ArgsUsage: "ROLE", Usage: "propose to change one passage (Oracle only)",
			Description: "It prints the proposal's id.\n\nExample:\n   crew-charter propose builder --new \"Run the gate before you hand in.\" --evidence \"Tasks 4, 7 and 9 did not.\"",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "old", Usage: "the `TEXT` to replace, which must occur once", DefaultText: "add to the end"},
				&cli.StringFlag{Name: "new", Usage: "the `TEXT` to put there, or - for stdin"},
				&cli.StringFlag{Name: "evidence", Usage: "the tasks that show the cause, as `TEXT`"},
			},
			Action: desk.With(1, 1, propose),
		}, ratify("approve", "put a proposal in force, on probation", task.Approve), ratify("decline", "turn a proposal down", task.Decline), {
			Name: "revert", ArgsUsage: "ROLE [VERSION]", Usage: "put the version before back in force, or another",
			Description: "The text that it replaces is kept, so a revert can be reverted.\n\nExample:\n   crew charter revert builder",
			Action: desk.With(1, 2, func(c *cli.Context, d *desk.Desk, args []string) error {
				version, err := d.Revert(args[0], c.Args().Get(1))
				return show(version+"\n", err)
			}),
		}},
	})
}

func show(text string, err error) error {
	if err == nil {
		_, err = os.Stdout.WriteString(cli.Printable(text))
	}
	return err
}

func list(c *cli.Context, d *desk.Desk, roles []string) error {
	var rows []charter.Row
	if c.NArg() == 0 {
		roles = d.Home.RoleNames()
	}
	for _, role := range roles {
		versions, err := charter.List(d.Home, d.Board, role)
		if err != nil {
			return err
		}
		if c.NArg() == 0 {
			versions = versions[:1]
		}
		rows = append(rows, versions...)
	}
	return cli.List(c, cli.Each(rows...), "ROLE VERSION STATE TASKS BAD COST NOTE", func(r charter.Row) []any {
		return []any{r.Role, r.Version.Version, r.State, r.Tasks, r.Bad, fmt.Sprintf("$%.2f", r.CostUSD), r.Note()}
	})
}

func propose(c *cli.Context, d *desk.Desk, args []string) error {
	next, err := relay.Text(c.String("new"))
	if err != nil {
		return err
	}
	id, err := d.Amend(args[0], c.String("old"), next, c.String("evidence"))
	return show(fmt.Sprintln(id), err)
}

func ratify(name, usage, answer string) *cli.Command {
	return &cli.Command{
		Name: name, ArgsUsage: "ID", Usage: usage,
		Description: "The planner may too, save for its own charter and Oracle's.\n\nExample:\n   crew charter " + name + " 3",
		Action: desk.With(1, 1, func(_ *cli.Context, d *desk.Desk, args []string) error {
			id, err := cli.ID(args[0])
			if err != nil {
				return err
			}
			return d.Ratify(id, answer)
		}),
	}
}
