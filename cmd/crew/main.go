// Command crew is the operator's front door. `crew NAME` runs `crew-NAME`, as git does.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "help" { // so that it reaches crew-NAME too
		os.Args = []string{os.Args[0], os.Args[2], "--help"}
	}
	cli.Main(&cli.App{
		Name:  "crew",
		Usage: "run a team of coding agents unattended",
		Description: "Any other NAME runs crew-NAME: crew board, mail, ledger, memory, report, web, chat, hire, charter,\n" +
			"deploy, rehearse, dispatch, guardian, watchdog.\n" +
			"The crew's home is $CREW_HOME, or ~/.nightcrew.\n\nExample:\n   crew run \"Add CSV export to the reports page\" --until 07:00",
		Commands: slices.Concat(startCommands(), watchCommands(), controlCommands(), []*cli.Command{installCommand(), uninstallCommand(), doctorCommand(), restoreCommand()}),
		Action:   other,
	})
}

func other(c *cli.Context) error {
	if c.NArg() == 0 {
		return cli.UnknownCommand(c)
	}
	name := "crew-" + c.Args().First()
	for _, candidate := range []string{home.Program(name), home.Program(c.Args().First()), name} {
		if path, err := exec.LookPath(candidate); err == nil && home.ValidName(c.Args().First()) {
			return fmt.Errorf("run %s: %w", path, syscall.Exec(path, append([]string{name}, c.Args().Tail()...), os.Environ()))
		}
	}
	return fmt.Errorf("%w, or `crew board --help` for tasks; a goal goes after `crew run`", cli.UnknownCommand(c))
}
