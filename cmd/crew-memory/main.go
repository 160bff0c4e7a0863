// Command crew-memory reads and changes the facts that the crew keeps from run to run.
package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/memory"
	"nightcrew/pkg/relay"
)

const about = `Each fact is a file, memory/NAME.md in the crew's home, which you may also edit by hand:

   ---
   description: Staging is rebuilt every night at 02:00
   type: fact
   role: builder
   ---
   Keep nothing there. See [[test-data]].

Example:
   crew-memory search staging`

func main() {
	reason := &cli.StringFlag{Name: "reason", Usage: "why, as `TEXT`"}
	fields := []cli.Flag{
		&cli.StringFlag{Name: "description", Usage: "the one line that briefs show, as `TEXT`"},
		&cli.StringFlag{Name: "body", Usage: "the rest, as `TEXT`, or - for stdin; [[NAME]] links to another fact"},
		&cli.StringFlag{Name: "type", Usage: "one `WORD`, such as fact, rule or howto"},
		&cli.StringFlag{Name: "role", Usage: "the `ROLE` that owns it, and may correct it"},
	}
	relay.Main(&cli.App{
		Name: "crew-memory", Usage: "read and change the facts that the crew keeps", Description: about,
		Commands: append([]*cli.Command{{
			Name: "add", ArgsUsage: "NAME", Usage: "add a fact", Flags: fields,
			Description: "By default its type is fact, and you own it.\n\n" +
				"Example:\n   crew-memory add staging --description \"Staging is rebuilt every night\" --body - <notes.md",
			Action: desk.With(1, 1, add),
		}, {
			Name: "correct", ArgsUsage: "NAME", Usage: "change a fact, and archive its old text", Flags: append([]cli.Flag{reason}, fields...),
			Description: "It needs --reason. A role may correct the facts that it owns; the owner and the chief, any.\n\n" +
				"Example:\n   crew-memory correct staging --description \"Staging is rebuilt weekly\" --reason \"The job changed\"",
			Action: desk.With(1, 1, correct),
		}, {
			Name: "forget", ArgsUsage: "NAME", Usage: "move a fact into the archive, or ask for that", Flags: []cli.Flag{reason},
			Description: "Only the owner and the chief may. Anyone else's request is mailed to the chief, or to the owner.\n\n" +
				"Example:\n   crew-memory forget staging --reason \"Staging was shut down\"",
			Action: desk.With(1, 1, forget),
		}, {
			Name: "restore", ArgsUsage: "NAME", Usage: "bring back a forgotten fact, or an earlier text",
			Description: "The text that it replaces is archived in turn.\n\nExample:\n   crew-memory restore staging --version 1",
			Flags:       []cli.Flag{reason, &cli.IntFlag{Name: "version", Usage: "version `N` of the history", DefaultText: "the newest"}},
			Action: desk.With(1, 1, func(c *cli.Context, d *desk.Desk, args []string) error {
				return d.Recall(args[0], c.Int("version"), c.String("reason"))
			}),
		}}, readers()...),
	})
}

func edit(c *cli.Context) (e memory.Edit, err error) {
	e = memory.Edit{Description: c.String("description"), Type: c.String("type"), Role: c.String("role")}
	if c.IsSet("body") {
		e.Body = new(string)
		*e.Body, err = relay.Text(c.String("body"))
	}
	return e, err
}

func add(c *cli.Context, d *desk.Desk, args []string) error {
	e, err := edit(c)
	if err != nil {
		return err
	}
	return d.Remember(args[0], e)
}

func correct(c *cli.Context, d *desk.Desk, args []string) error {
	e, err := edit(c)
	if err != nil {
		return err
	}
	return d.Correct(args[0], e, c.String("reason"))
}

func forget(c *cli.Context, d *desk.Desk, args []string) error {
	asked, err := d.Forget(args[0], c.String("reason"))
	if err == nil && asked != "" {
		fmt.Fprintf(os.Stderr, "crew-memory: your request went to %s; the fact stays unless they agree\n", asked)
	}
	return err
}
