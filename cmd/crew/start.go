package main

import (
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/report"
	"nightcrew/pkg/shift"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func startCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "run", ArgsUsage: "[GOAL]", Usage: "work in the foreground until only a person can move anything",
		Description: "With a GOAL (- reads it from stdin), run inside a git repository: it makes the home, registers the\n" +
			"project and hands the goal to the planner. Without one, it works on what is on the board.\n" +
			"Ctrl-C, or closing the terminal, saves the work; `crew run` goes on with it.\n\nExamples:\n" +
			"   crew run \"Add CSV export to the reports page\" --until 07:00\n" +
			"   crew run --yes --setup \"npm ci\" --gate \"npm test\" - <goal.md",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "until", Usage: "start no agent from this `TIME` on: 07:00, or 8h"},
			&cli.BoolFlag{Name: "no-wait", Usage: "return rather than wait out a pause or a delay"},
			&cli.StringFlag{Name: "repo", Usage: "the goal is for the repository in `DIR`", DefaultText: "the current one"},
			&cli.StringFlag{Name: "project", Usage: "the goal is for the registered project `NAME`, or none"},
			&cli.StringFlag{Name: "setup", Usage: "a new project's setup `COMMAND`", DefaultText: "proposed"},
			&cli.StringFlag{Name: "gate", Usage: "a new project's test `COMMAND`", DefaultText: "proposed"},
			&cli.StringFlag{Name: "deploy", Usage: "approve deploying this goal's result, once, with `COMMAND`"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "accept what is proposed, and ask nothing"},
		},
		Action: work,
	}, {
		Name: "tell", ArgsUsage: "TEXT", Usage: "talk to the chief, and print the answer",
		Description: "What the chief hands on goes on in the background; `crew-mail read` shows the results.\n\n" +
			"Example:\n   crew tell \"Find out why the newsletter's open rate fell\"",
		Action: desk.With(1, 1000, func(_ *cli.Context, d *desk.Desk, words []string) error {
			text, err := relay.Text(strings.Join(words, " "))
			if err != nil {
				return err
			}
			return shift.Tell(d, text)
		}),
	}, {
		Name: "init", Usage: "make the home, with the default team; never overwrites",
		Description: "Example:\n   CREW_HOME=~/other-crew crew init",
		Action:      initHome,
	}, {
		Name: "login", Usage: "log the crew in to Claude, apart from your own login",
		Description: "On a machine with no browser, put a token from `claude setup-token` in secrets.env instead.\n\nExample:\n   crew login",
		Action:      login,
	}}
}

func work(c *cli.Context) (err error) {
	args, err := cli.Args(c, 0, 1)
	if err != nil {
		return err
	}
	s := shift.Shift{NoWait: c.Bool("no-wait")}
	if c.IsSet("until") {
		if s.Until, err = cli.Future(c.String("until"), world.Now()); err != nil {
			return err
		}
	}
	var goal, project string
	if len(args) == 1 {
		if goal, project, err = prepare(c, args[0]); err != nil {
			return err
		}
	} else if c.IsSet("repo") || c.IsSet("project") || c.IsSet("setup") || c.IsSet("gate") || c.IsSet("deploy") {
		return fault.Usage("--repo, --project, --setup, --gate and --deploy go with a goal; give one, in quotes")
	}
	if s.Desk, err = desk.Open(); err != nil {
		return err
	}
	defer s.Desk.Close()
	if s.Progress, err = report.Follow(s.Desk.Board); err != nil {
		return err
	}
	if goal != "" {
		if err := shift.File(s.Desk, project, goal, c.String("deploy")); err != nil {
			return err
		}
	}
	return s.Work()
}

func prepare(c *cli.Context, typed string) (goal, project string, err error) {
	if goal, err = relay.Text(typed); err != nil {
		return "", "", err
	}
	if strings.TrimSpace(goal) == "" {
		return "", "", fault.Usage("the goal is empty; say what you want to wake up to")
	}
	if c.IsSet("deploy") && (strings.TrimSpace(c.String("deploy")) == "" || c.String("project") == home.NoProject) {
		return "", "", fault.Usage("--deploy needs a command, and a goal that is for a project")
	}
	h, err := home.Locate()
	if err != nil {
		return "", "", err
	}
	given := func(flag string) *string {
		if c.IsSet(flag) {
			return new(c.String(flag))
		}
		return nil
	}
	project, err = shift.Prepare(h, shift.Goal{
		Project: c.String("project"), Dir: c.String("repo"), Setup: given("setup"), Gate: given("gate"),
		Ask:     !c.Bool("yes") && cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stderr),
		Examine: func(project string, gate bool) (bool, error) { return examine(h, project, gate) },
	})
	return goal, project, err
}

func initHome(c *cli.Context) error {
	if _, err := cli.Args(c, 0, 0); err != nil {
		return err
	}
	h, err := home.Locate()
	if err == nil {
		err = shift.Init(h)
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "The crew's home is %s, with the roles %s.\n", h, strings.Join(h.RoleNames(), ", "))
	}
	return err
}

func login(c *cli.Context) error {
	if _, err := home.Find(); err != nil {
		if err := initHome(c); err != nil {
			return err
		}
	}
	return desk.With(0, 0, func(_ *cli.Context, d *desk.Desk, _ []string) error {
		if err := shift.Login(d.Home, d.Settings.Claude); err != nil {
			return err
		}
		return d.Lift(task.KeyProvider)
	})(c)
}
