package main

import (
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

func installCommand() *cli.Command {
	return &cli.Command{
		Name:  "install",
		Usage: "put the crew under timers, so that it works until told to stop",
		Description: `Writes and loads systemd user units, or launch agents on macOS, for this home. They get
the PATH of the shell that this is run from. Run it again after PATH changes or the toolkit moves.

Examples:
  crew install
  crew install --cron`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "print", Usage: "print the files, and install nothing"},
			&cli.BoolFlag{Name: "cron", Usage: "print crontab lines and the command that adds them, and install nothing"},
			&cli.StringFlag{Name: "manager", Value: string(service.Native()), Usage: "`NAME` of the service manager: systemd or launchd"},
		},
		Action: installTimers,
	}
}

func installTimers(c *cli.Context) error {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return err
	}
	crew, err := home.FindCrew() // a mistake in the settings is better seen now than in a timer's log
	if err != nil {
		return err
	}
	plan, err := service.Plan(crew.Home, service.Manager(c.String("manager")))
	switch {
	case err != nil:
		return err
	case c.Bool("print") && c.Bool("cron"):
		return fault.Usage("--print and --cron are two forms of the same jobs; choose one")
	case c.Bool("cron"):
		fmt.Fprintln(os.Stderr, crew.Budget)
		fmt.Fprintf(os.Stderr, "To add these lines, or renew them: (crontab -l | grep -v '%s$'; crew install --cron) | crontab -\n", plan.CronMark())
		_, err := fmt.Println(strings.Join(plan.Crontab(), "\n"))
		return err
	case c.Bool("print"):
		files, err := plan.Files()
		for _, f := range files {
			fmt.Printf("==> %s <==\n%s\n", f.Path, f.Text)
		}
		return err
	}
	if err := plan.Install(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Installed under %s as %s*; `crew uninstall` stops it.\n", plan.Manager, service.Prefix(crew.Home))
	fmt.Fprintln(os.Stderr, crew.Budget)
	for _, f := range service.Check(crew.Home) {
		fmt.Fprintln(os.Stderr, "crew: warning:", f)
	}
	return nil
}

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:  "uninstall",
		Usage: "stop the crew's timers and remove them",
		Description: `Under systemd, runs under way are stopped and their work is saved; under launchd they
finish. The board and the rest of the home stay. Lines in a crontab are yours to remove.

Example:
  CREW_HOME=~/other-crew crew uninstall`,
		Action: uninstallTimers,
	}
}

func uninstallTimers(c *cli.Context) error {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return err
	}
	h, err := home.Locate() // timers can outlast their home
	if err != nil {
		return err
	}
	removed, err := service.Uninstall(h)
	for _, path := range removed {
		fmt.Fprintln(os.Stderr, "Removed", path)
	}
	if err == nil && len(removed) == 0 {
		fmt.Fprintf(os.Stderr, "No timers are installed for %s.\n", h)
	}
	return err
}
