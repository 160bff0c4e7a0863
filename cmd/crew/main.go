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
	cli.Main(&cli.App{
		Name:  "crew",
		Usage: "run a team of coding agents unattended",
		Description: "Any other NAME runs crew-NAME: crew board, mail, ledger, memory, report, web, chat, hire, charter,\n" +
			"deploy, rehearse.\n" +
			"The crew's home is $CREW_HOME, or ~/.nightcrew.\n\nExample:\n   crew run \"Add CSV export to the reports page\" --until 07:00",
		Commands: slices.Concat(startCommands(), watchCommands(), controlCommands(), []*cli.Command{installCommand(), uninstallCommand(), doctorCommand(), restoreCommand()}),
		Action:   other,
	})
}

func other(c *cli.Context) error {
	name := "crew-" + c.Args().First()
	if !home.ValidName(c.Args().First()) {
		return cli.UnknownCommand(c)
	}
	for _, candidate := range []string{home.Program(name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return fmt.Errorf("run %s: %w", path, syscall.Exec(path, append([]string{name}, c.Args().Tail()...), os.Environ()))
		}
	}
	return cli.UnknownCommand(c)
}
