// Command crew-hire adds a specialist to the team.
package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/relay"
)

func main() {
	relay.Main(&cli.App{
		Name: "crew-hire", ArgsUsage: "[NAME]", Usage: "add a specialist to the team, or list those that are ready",
		Description: "A role with a charter of your own gets the default rights: no project paths, secrets or servers.\n\n" +
			"Examples:\n   crew hire seo\n   crew hire translator --about \"Translates pages into German\" --charter - <charter.md",
		Flags: cli.ListFlags(
			&cli.StringFlag{Name: "charter", Usage: "the new role's system prompt, as `TEXT`; - reads stdin"},
			&cli.StringFlag{Name: "about", Usage: "what it is for, as one line of `TEXT`"}),
		Action: desk.With(0, 1, hire),
	})
}

func hire(c *cli.Context, d *desk.Desk, args []string) error {
	if len(args) == 0 {
		list, err := d.Specialists()
		if err != nil {
			return err
		}
		return cli.List(c, cli.Each(list...), "NAME HIRED ABOUT", func(s desk.Specialist) []any { return []any{s.Name, s.Hired, s.About} })
	}
	charter, err := relay.Text(c.String("charter"))
	if err != nil {
		return err
	}
	if err := d.Hire(args[0], charter, c.String("about")); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Hired %s. Its charter and its rights are in %s.\n", args[0], d.Home.Path("agents", args[0]))
	return nil
}
