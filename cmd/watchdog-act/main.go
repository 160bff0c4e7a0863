// Watchdog-act is the whole watchdog: flags, restarts and mail. People and timers call watchdog,
// which becomes this program unless it finds nothing to do.
package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/watch"
)

func main() {
	cli.Main(&cli.App{
		Name:      filepath.Base(os.Args[0]),
		Usage:     "check each watched process, and restart one that fails twice in a row",
		ArgsUsage: "[NAME...]",
		Description: `Makes one pass over the [watch.NAME] tables of crew.toml, or the named ones. The timers
run it every 2 minutes. It prints nothing while all is well.

Example:
  watchdog --check poller`,
		Flags:  cli.ListFlags(&cli.BoolFlag{Name: "check", Usage: "only look; print each result, and exit 1 if any is unhealthy"}),
		Action: run,
	})
}

func run(c *cli.Context) error {
	dog, err := watch.Find()
	if err != nil {
		return err
	}
	dog.Warn = func(err error) { cli.Warn(c.App.Name, err) }
	dog.Notify = func() error { return mail.Notify(dog.Home, dog.Settings.Notify) }
	dog.Mail = func(subject, body string) error {
		m := mail.Message{From: watch.Actor, To: home.Owner, Subject: subject, Body: body, Urgent: true}
		return mail.Box(dog.Home.Mailbox(home.Owner)).Deliver(m)
	}
	if !c.Bool("check") && !c.Bool("json") && !c.Bool("table") {
		return dog.Pass(c.Args().Slice()...)
	}
	statuses, err := dog.Check(c.Args().Slice()...)
	if err != nil {
		return err
	}
	err = cli.List(c, cli.Each(statuses...), "NAME HEALTHY PROBLEM", func(s watch.Status) []any { return []any{s.Name, s.Healthy, s.Problem} })
	if err == nil && slices.ContainsFunc(statuses, func(s watch.Status) bool { return !s.Healthy }) {
		return errors.New("a watched process is unhealthy; without --check, two such passes restart it")
	}
	return err
}
