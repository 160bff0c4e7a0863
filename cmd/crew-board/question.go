package main

import (
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func questionCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "ask", ArgsUsage: "TEXT", Usage: "put a question to the owner",
		Description: "Inside a task's run it is the verdict: the task is blocked until the answer, and then goes on.\n" +
			"Otherwise it prints the question's id.\n\nExample:\n   crew-board ask \"Keep the old API working?\" --option Yes --option No",
		Flags:  []cli.Flag{&cli.StringSliceFlag{Name: "option", Usage: "offer this `ANSWER` as one tap"}},
		Action: desk.With(1, 1, ask),
	}, {
		Name: "answer", ArgsUsage: "QUESTION TEXT", Usage: "answer a question, once",
		Description: "Example:\n   crew-board answer 3 Approve",
		Action:      desk.With(2, many, answer),
	}, {
		Name: "questions", Usage: "list the open questions",
		Description: "Example:\n   crew-board questions --all",
		Flags:       cli.ListFlags(&cli.BoolFlag{Name: "all", Usage: "list the closed ones first, with their answers"}),
		Action:      desk.With(0, 0, questions),
	}}
}

func ask(c *cli.Context, d *desk.Desk, args []string) error {
	text, err := relay.Text(args[0])
	if err != nil {
		return err
	}
	id, err := d.Ask(text, c.StringSlice("option"))
	if err == nil && id == 0 {
		fmt.Fprintln(os.Stderr, "Recorded. End your run; you go on when the owner has answered.")
	} else if err == nil {
		_, err = fmt.Println(id)
	}
	return err
}

func answer(_ *cli.Context, d *desk.Desk, args []string) error {
	id, err := cli.ID(args[0])
	if err != nil {
		return err
	}
	text, err := relay.Text(strings.Join(args[1:], " "))
	if err == nil {
		_, err = d.Answer(id, text)
	}
	return err
}

func questions(c *cli.Context, d *desk.Desk, _ []string) (err error) {
	var closed []task.Question
	if c.Bool("all") {
		if closed, err = d.Board.Questions(false, 0); err != nil {
			return err
		}
	}
	open, err := d.Board.Questions(true, 0)
	if err != nil {
		return err
	}
	return cli.List(c, cli.Each(append(closed, open...)...), "ID ASKER TASK QUESTION OPTIONS ANSWER", func(q task.Question) []any {
		return []any{q.ID, q.Asker, q.Task, q.Text, strings.Join(q.Options, " | "), q.Answer}
	})
}
