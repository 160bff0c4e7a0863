// Command crew-board reads and changes the board, for people, scripts and agents alike.
package main

import (
	"slices"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/relay"
)

func main() {
	relay.Main(&cli.App{
		Name:  "crew-board",
		Usage: "file, find and finish tasks",
		Description: "Listings are tables on a terminal, and JSON lines in a pipe. A TEXT of - is read from stdin.\n\n" +
			"Example:\n   crew-board add \"Add a /health route\" --role builder",
		Commands: slices.Concat(fileCommands(), readCommands(), verdictCommands(), steerCommands(), questionCommands()),
	})
}

// onTask makes an action of a verb whose argument is a task's id.
func onTask(verb func(c *cli.Context, d *desk.Desk, id int64) error) cli.ActionFunc {
	return desk.With(0, 1, func(c *cli.Context, d *desk.Desk, args []string) error {
		if len(args) == 0 && d.Run.Task != 0 {
			return verb(c, d, d.Run.Task)
		}
		if len(args) == 0 {
			return fault.Usage("name the task, as in `%s 12`", c.Command.HelpName)
		}
		id, err := cli.ID(args[0])
		if err != nil {
			return err
		}
		return verb(c, d, id)
	})
}

func textFlag(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

// text is the value of a flag that may be - for stdin.
func text(c *cli.Context, flag string) (string, error) { return relay.Text(c.String(flag)) }
