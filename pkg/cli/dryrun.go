package cli

import (
	"os"
	"slices"

	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// withDryRun adds --dry-run, which sets the variable so that it reaches every program in a chain.
func withDryRun(flags []Flag) []Flag {
	return append(slices.Clip(flags), &BoolFlag{
		Name: "dry-run", Usage: "start no task, make no edit and send nothing out, but note it in " + world.JournalFile,
		Action: func(_ *Context, on bool) error {
			if !on {
				return nil
			}
			return os.Setenv(world.DryRunVar, "1")
		},
	})
}

// withholdEdits keeps a dry run from the commands that change the home or the machine, and that
// the desk does not refuse.
func withholdEdits(action ActionFunc) ActionFunc {
	return func(c *Context) error {
		name := c.Command.HelpName
		edits := name == "crew run" && c.NArg() > 0 || slices.Contains([]string{
			"crew init", "crew login", "crew install", "crew uninstall", "crew restore", "crew resume",
			"crew-board ingest", "crew-chat say", "loop-wrap new",
		}, name)
		if edits && world.Previewing() {
			return world.Outbound("run `" + name + "`")
		}
		return action(c)
	}
}

func keepJournal() {
	if h, err := home.Locate(); err == nil {
		world.Journal = h.Path(world.JournalFile)
	}
}
