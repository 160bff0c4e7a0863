// Command conductor-wrap shows the Conductor the state, and prints its picks.
package main

import (
	"fmt"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

func main() {
	cli.Main(&cli.App{
		Name:  "conductor-wrap",
		Usage: "have the Conductor rank the ready tasks, and print its picks as JSON lines",
		Description: "It changes no task; only the run and its cost are recorded. With nothing ready it calls no model.\n\n" +
			"Example:\n   conductor-wrap | jq -r .task | xargs -n 1 agent-wrap --task",
		Flags:  dispatch.WrapFlags(&cli.BoolFlag{Name: "summary", Usage: "print what the Conductor would be shown, and ask nothing"}),
		Action: conduct,
	})
}

func conduct(c *cli.Context) error {
	if !c.IsSet("run") {
		summary, shown, err := summarise()
		if err == nil && c.Bool("summary") {
			_, err = fmt.Print(summary)
			return err
		}
		if err != nil || len(shown) == 0 {
			return err
		}
	}
	r, err := dispatch.Wrap(c, dispatch.Conduct)
	if err != nil {
		return err
	}
	if r.Outcome != task.OutDone {
		return fmt.Errorf("%s: %s; the rule order stands", r.Name(), r.Cause)
	}
	return cli.JSONLines(cli.Each(r.Picks...))
}

func summarise() (string, []task.Task, error) {
	crew, err := home.FindCrew()
	if err != nil {
		return "", nil, err
	}
	if _, err := crew.Role(home.Conductor); err != nil {
		return "", nil, err
	}
	b, err := board.Open(crew.Home)
	if err != nil {
		return "", nil, err
	}
	defer b.Close()
	s, err := dispatch.Summarise(crew, b)
	summary, shown := s.Text()
	return summary, shown, err
}
