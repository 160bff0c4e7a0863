package main

import (
	"os"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
)

func why(c *cli.Context, d *desk.Desk, id int64) error {
	w, err := report.WhyOf(d.Home, d.Board, id)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return cli.JSONLines(cli.Each(w))
	}
	return w.Print(os.Stdout)
}

func show(c *cli.Context, d *desk.Desk, id int64) error {
	story, err := report.StoryOf(d.Board, id)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return cli.JSONLines(cli.Each(story))
	}
	return story.Print(os.Stdout, d.Home, d.Board)
}

func graph(c *cli.Context, d *desk.Desk, args []string) (err error) {
	var root int64
	if len(args) > 0 {
		if root, err = cli.ID(args[0]); err != nil {
			return err
		}
	}
	f := board.Filter{Project: c.String("project")}
	if !c.Bool("all") {
		f.Statuses = task.Unfinished
	}
	g, err := report.GraphOf(d.Board, f, root, c.Int("limit"))
	if err != nil {
		return err
	}
	return g.Write(os.Stdout, c.String("format"))
}
