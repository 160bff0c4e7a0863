// Command crew-deploy shows and starts deploys, and is the wrapper that carries one out.
package main

import (
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/deploy"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/task"
)

func main() {
	project := &cli.StringFlag{Name: "project", Usage: "the project's `NAME`", DefaultText: "the only one"}
	cli.Main(&cli.App{
		Name: deploy.Program, Usage: "deploy a commit that has landed and is green, check it, and roll back on failure",
		Description: "The commands are the project's own: deploy, health and rollback in crew.toml.\n\nExample:\n   crew deploy start && crew run",
		Flags:       dispatch.WrapFlags(),
		Action: func(c *cli.Context) error {
			if !c.IsSet("run") {
				return cli.UnknownCommand(c)
			}
			_, err := dispatch.Wrap(c, deploy.Step)
			return err
		},
		Commands: []*cli.Command{{
			Name: "list", Usage: "show each project's latest release, and what is live", Flags: cli.ListFlags(),
			Description: "`crew-ledger tail --type release` has the earlier ones.\n\nExample:\n   crew deploy list",
			Action:      desk.With(0, 0, list),
		}, {
			Name: "start", ArgsUsage: "[COMMIT]", Usage: "approve and queue the branch's tip, or an earlier commit", Flags: []cli.Flag{project},
			Description: "The next tick deploys it, if it is green.\n\nExample:\n   crew deploy start v1.4.0 --project shop",
			Action: desk.With(0, 1, func(c *cli.Context, d *desk.Desk, _ []string) error {
				s, err := d.Deploy(c.String("project"), c.Args().First())
				if err == nil {
					fmt.Fprintf(os.Stderr, "%s, for the installed crew or the next `crew run`.\n", s.Summary())
				}
				return err
			}),
		}, {
			Name: "cancel", Usage: "drop a release that has not begun, and an approval in advance", Flags: []cli.Flag{project},
			Description: "Example:\n   crew deploy cancel --project shop",
			Action:      desk.With(0, 0, func(c *cli.Context, d *desk.Desk, _ []string) error { return d.Withhold(c.String("project")) }),
		}},
	})
}

func list(c *cli.Context, d *desk.Desk, _ []string) error {
	shipments, err := d.Board.Shipments()
	if err != nil {
		return err
	}
	return cli.List(c, cli.Each(shipments...), "PROJECT LIVE LATEST STAGE NOTE", func(s task.Shipment) []any {
		note := s.Reason
		if s.Stage == task.Asked {
			note = fmt.Sprintf("`crew-board answer %d approve`", s.Question)
		} else if s.Advance != nil {
			note = fmt.Sprintf("approved for when task %d is done", s.Advance.Task)
		}
		return []any{s.Project, fmt.Sprintf("%.10s", s.Live), fmt.Sprintf("%.10s", s.Commit), s.Stage, note}
	})
}
