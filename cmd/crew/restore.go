package main

import (
	"fmt"
	"os"
	"path/filepath"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", ArgsUsage: "[BACKUP]", Usage: "rebuild the board from a backup and the ledger",
		Description: `Takes the newest sound backup, or BACKUP (a path, or a name in backups/), and replays the
ledger past it. With no sound backup it uses the ledger alone. No work is redone and no mail is
sent again. The board that it replaces is kept in backups/.

Examples:
  crew restore
  crew restore board-2027-01-31.db`,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "no-backup", Usage: "use the ledger alone"}},
		Action: cli.AtHome(0, 1, restore),
	}
}

func restore(c *cli.Context, h home.Home) error {
	backups, err := chosenBackups(c, h)
	if err != nil {
		return err
	}
	r, err := board.Restore(h, backups)
	if err != nil {
		return err
	}
	for _, why := range r.Unsound {
		cli.Warn("crew", why)
	}
	fmt.Fprintf(os.Stderr, "Restored from %s; the board has %d events.\n", r.Source(), r.Events)
	if r.Kept != "" {
		fmt.Fprintf(os.Stderr, "The board that it replaces is kept as %s.\n", r.Kept)
	}
	if r.Strays != "" {
		fmt.Fprintf(os.Stderr, "The folders of tasks and runs that the new board lacks are kept in %s.\n", r.Strays)
	}
	if r.Lost > 0 {
		fmt.Fprintf(os.Stderr, "That one has %d further events, which could not be read into the ledger.\n", r.Lost)
	}
	return nil
}

func chosenBackups(c *cli.Context, h home.Home) ([]string, error) {
	args := c.Args().Slice()
	switch {
	case c.Bool("no-backup") && len(args) > 0:
		return nil, fault.Usage("give either a backup or --no-backup")
	case c.Bool("no-backup"):
		return []string{board.LedgerAlone}, nil
	case len(args) == 0:
		return append(board.Backups(h), board.LedgerAlone), nil
	}
	for _, path := range []string{args[0], filepath.Join(board.BackupDir(h), args[0])} {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return []string{path}, nil
		}
	}
	return nil, fault.Usage("no backup %q; see %s for those that there are", args[0], board.BackupDir(h))
}
