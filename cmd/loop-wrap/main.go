// Command loop-wrap carries out one firing of a scheduled loop, and has the helpers for loops' scripts.
package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func main() {
	cli.Main(&cli.App{
		Name: "loop-wrap", Usage: "make, list and fire scheduled loops",
		Description: "A loop's precheck prints the work, or nothing; only work is given to a model. The timers fire\n" +
			"each loop on its schedule.\n\nExample:\n   loop-wrap new mail --from inbox && loop-wrap run mail --dry-run",
		Flags: dispatch.WrapFlags(),
		Action: func(c *cli.Context) error {
			if !c.IsSet("run") {
				return cli.UnknownCommand(c)
			}
			_, err := dispatch.Wrap(c, run.Precheck)
			return err
		},
		Commands: []*cli.Command{{
			Name: "new", ArgsUsage: "NAME", Usage: "make a loop's folder, and print its path",
			Description: "Example:\n   loop-wrap new changes --from digest",
			Flags:       []cli.Flag{&cli.StringFlag{Name: "from", Value: "blank", Usage: "start from the `EXAMPLE` blank, inbox or digest"}},
			Action:      withCrew(1, create),
		}, {
			Name: "list", Usage: "show each loop, and exit 78 if one is broken", Description: "Example:\n   loop-wrap list",
			Flags: cli.ListFlags(), Action: withCrew(0, list),
		}, {
			Name: "run", ArgsUsage: "NAME", Usage: "fire a loop now, and make one attempt at its work",
			Description: "With --dry-run it keeps no state, and prints what the model would be given.\n\nExample:\n   loop-wrap run mail",
			Action:      withCrew(1, fire),
		}, waitCommand(), onceCommand()},
	})
}

func withCrew(args int, do func(*cli.Context, *desk.Desk, *home.Crew) error) cli.ActionFunc {
	return desk.With(args, args, func(c *cli.Context, d *desk.Desk, _ []string) error {
		if !d.IsOwner() {
			return errors.New("loops are the owner's; ask with `crew-mail send owner`")
		}
		crew, err := d.Home.Crew()
		if err != nil {
			return err
		}
		return do(c, d, crew)
	})
}

func create(c *cli.Context, _ *desk.Desk, crew *home.Crew) error {
	dir, err := loop.Create(crew.Home, c.Args().First(), c.String("from"))
	if err == nil {
		_, err = fmt.Println(dir)
	}
	return err
}

func list(c *cli.Context, d *desk.Desk, crew *home.Crew) error {
	loops, err := loop.List(crew, d.Board, world.Now())
	if err != nil {
		return err
	}
	err = cli.List(c, cli.Each(loops...), "LOOP SCHEDULE DUE LAST WAITS", func(s loop.Status) []any {
		if s.Broken != "" {
			return []any{s.Name, s.Schedule, "never", "broken", ""}
		}
		return []any{s.Name, s.Schedule, s.Due.Local().Format("Mon Jan _2 15:04"), s.Last, s.Waits}
	})
	for _, s := range loops {
		if s.Broken != "" {
			err = errors.Join(err, fault.Config("%s", s.Broken))
		}
	}
	return err
}

func fire(c *cli.Context, d *desk.Desk, crew *home.Crew) error {
	l, err := loop.Load(crew, c.Args().First())
	if err != nil {
		return err
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	r, err := dispatch.Fire(ctx, crew, d.Board, l)
	switch {
	case err != nil:
		return err
	case r.Outcome == task.OutFailed || r.Outcome == task.OutStopped:
		return fmt.Errorf("%s\n%s", r.Cause, r.Evidence)
	case r.Cause != "":
		cli.Warn(c.App.Name, errors.New(r.Cause))
	}
	if r.Outcome != task.OutDone {
		return cli.JSONLines(cli.Each(r))
	}
	if world.Previewing() {
		work, err := os.ReadFile(crew.RunFile(r.ID, run.WorkFile))
		fmt.Print(cli.Printable(string(work)))
		return err
	}
	record, err := l.Record(d.Board, r.Claimed)
	if err != nil {
		return err
	}
	argv := []string{"agent-wrap", fmt.Sprint("--task=", record.Task)}
	return fmt.Errorf("run agent-wrap: %w", syscall.Exec(home.Program(argv[0]), argv, os.Environ()))
}
