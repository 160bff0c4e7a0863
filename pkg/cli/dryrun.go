package cli

import (
	"os"
	"slices"

	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// withDryRun adds --dry-run, which sets the variable so that it reaches every program in a chain.
func withDryRun(flags []Flag) []Flag {
	if slices.ContainsFunc(flags, func(f Flag) bool { return f.Names()[0] == "dry-run" }) {
		return flags
	}
	return append(slices.Clip(flags), &BoolFlag{
		Name: "dry-run", Usage: "start no task and send nothing out, but note it in " + world.JournalFile + "; edits to the home still count",
		Action: func(_ *Context, on bool) error {
			if !on {
				return nil
			}
			return os.Setenv(world.DryRunVar, "1")
		},
	})
}

func keepJournal() {
	if h, err := home.Locate(); err == nil {
		world.Journal = h.Path(world.JournalFile)
	}
}
