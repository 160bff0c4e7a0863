// Command guardian makes one pass down the health checklist, and repairs what is safe.
package main

import (
	"cmp"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/health"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

func main() {
	cli.Main(&cli.App{
		Name:  "guardian",
		Usage: "check the crew's health, repair what is safe, and tell the owner the rest",
		Description: "It calls no model. Once a day it also reads the whole board and ledger, and backs the board up.\n" +
			"Findings are text on a terminal and JSON lines in a pipe; a healthy crew has none.\n\nExample:\n   guardian --check --deep",
		Flags: cli.ListFlags(
			&cli.BoolFlag{Name: "check", Usage: "change nothing and tell nobody; exit 1 if there is a finding"},
			&cli.BoolFlag{Name: "deep", Usage: "also make the hourly and daily checks that are not due"},
		),
		Action: cli.AtHome(0, 0, guard),
	})
}

func guard(c *cli.Context, h home.Home) error {
	g := health.Guardian{Home: h, Check: c.Bool("check") || world.Previewing(), Deep: c.Bool("deep")}
	report, err := g.Pass()
	if g.Check {
		err = cmp.Or(report.Err(), err)
	}
	if cli.WantsJSON(c) {
		return cmp.Or(cli.JSONLines(cli.Each(report...)), err)
	}
	return cmp.Or(report.Print(os.Stdout), err)
}
