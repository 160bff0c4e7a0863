package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/memory"
)

// maxWords bounds a search.
const maxWords = 100

// readers are the verbs that only read, and so work without the board.
func readers() []*cli.Command {
	return []*cli.Command{{
		Name: "show", ArgsUsage: "NAME", Usage: "print a fact", Description: "Example:\n   crew-memory show staging",
		Flags:  []cli.Flag{cli.JSONFlag(), &cli.IntFlag{Name: "version", Usage: "version `N` of the history", DefaultText: "the present text"}},
		Action: cli.AtHome(1, 1, show),
	}, {
		Name: "list", Usage: "list the facts", Description: "Example:\n   crew-memory list --role builder",
		Flags: cli.ListFlags(
			&cli.StringFlag{Name: "role", Usage: "only those that `ROLE` owns"},
			&cli.StringFlag{Name: "type", Usage: "only those of the type `WORD`"},
			&cli.BoolFlag{Name: "forgotten", Usage: "those that only the archive has"}),
		Action: cli.AtHome(0, 0, list),
	}, {
		Name: "search", ArgsUsage: "WORD...", Usage: "find the facts that contain all of the words",
		Description: "Case does not matter, and part of a word is enough.\n\nExample:\n   crew-memory search staging rebuil",
		Flags:       cli.ListFlags(&cli.IntFlag{Name: "limit", Value: 20, Usage: "print at most `N`; 0 for all"}),
		Action:      cli.AtHome(1, maxWords, search),
	}, {
		Name: "backlinks", ArgsUsage: "NAME", Usage: "list the facts that link to one",
		Description: "Example:\n   crew-memory backlinks test-data", Flags: cli.ListFlags(),
		Action: cli.AtHome(1, 1, func(c *cli.Context, h home.Home) error {
			index, err := memory.Of(h).Backlinks(c.Args().First())
			return listEntries(c, index, err)
		}),
	}, {
		Name: "history", ArgsUsage: "NAME", Usage: "list a fact's earlier texts, and why each was replaced",
		Description: "Example:\n   crew-memory history staging", Flags: cli.ListFlags(),
		Action: cli.AtHome(1, 1, history),
	}, {
		Name: "index", Usage: "print the index as a brief would have it",
		Description: "Example:\n   crew-memory index --role builder --about \"Fix the login form\"",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "role", Usage: "for `ROLE`"},
			&cli.StringFlag{Name: "about", Usage: "for a task with this `TEXT`"},
		},
		Action: cli.AtHome(0, 0, func(c *cli.Context, h home.Home) error {
			section, err := memory.Section(h, c.String("role"), c.String("about"))
			if err == nil {
				_, err = fmt.Print(section)
			}
			return err
		}),
	}, {
		Name: "lint", Usage: "name broken links, bad headers and files that are not read",
		Description: "It exits 1 if it finds any.\n\nExample:\n   crew-memory lint", Flags: []cli.Flag{cli.JSONFlag()},
		Action: cli.AtHome(0, 0, lint),
	}}
}

func show(c *cli.Context, h home.Home) (err error) {
	var f memory.Fact
	if name := c.Args().First(); c.IsSet("version") {
		f, _, err = memory.Of(h).Old(name, c.Int("version"))
	} else {
		f, err = memory.Of(h).Get(name)
	}
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return cli.JSONLines(cli.Each(f))
	}
	_, err = fmt.Print(cli.Printable(f.String()))
	return err
}

func list(c *cli.Context, h home.Home) error {
	from := memory.Of(h).Index
	if c.Bool("forgotten") {
		from = memory.Of(h).Forgotten
	}
	index, err := from()
	return listEntries(c, slices.DeleteFunc(index, func(e memory.Entry) bool {
		return c.IsSet("role") && e.Role != c.String("role") || c.IsSet("type") && e.Type != c.String("type")
	}), err)
}

func listEntries(c *cli.Context, index []memory.Entry, err error) error {
	if err != nil {
		return err
	}
	return cli.List(c, cli.Each(index...), "NAME TYPE ROLE DESCRIPTION",
		func(e memory.Entry) []any { return []any{e.Name, e.Type, e.Role, e.Description} })
}

func search(c *cli.Context, h home.Home) error {
	limit := c.Int("limit")
	if limit < 0 {
		return fault.Usage("--limit cannot be negative; use 0 for all")
	}
	matches, err := memory.Of(h).Search(strings.Join(c.Args().Slice(), " "))
	switch {
	case err != nil:
		return err
	case len(matches) == 0:
		fmt.Fprintln(os.Stderr, "crew-memory: no fact has all of those words")
	case limit > 0 && len(matches) > limit:
		fmt.Fprintf(os.Stderr, "crew-memory: these are the best %d of %d; add a word, or raise --limit\n", limit, len(matches))
		matches = matches[:limit]
	}
	return cli.List(c, cli.Each(matches...), "NAME DESCRIPTION LINE",
		func(m memory.Match) []any { return []any{m.Name, m.Description, m.Line} })
}

func history(c *cli.Context, h home.Home) error {
	versions, err := memory.Of(h).History(c.Args().First())
	if err != nil {
		return err
	}
	return cli.List(c, cli.Each(versions...), "VERSION DESCRIPTION THEN",
		func(v memory.Version) []any { return []any{v.Number, v.Description, v.Why} })
}

func lint(c *cli.Context, h home.Home) error {
	findings, err := memory.Lint(h)
	if err != nil || len(findings) == 0 {
		return err
	}
	if c.Bool("json") {
		err = cli.JSONLines(cli.Each(findings...))
	} else {
		for _, f := range findings {
			fmt.Println(cli.Line(f.String(), 2000))
		}
	}
	return cmp.Or(err, fmt.Errorf("findings in %s: %d", memory.Of(h), len(findings)))
}
