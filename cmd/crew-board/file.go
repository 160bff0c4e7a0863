package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func specFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		textFlag("role", "the `ROLE` that does it, or owner"),
		textFlag("body", "what is to be done, as `TEXT`"),
		textFlag("accept", "the acceptance criteria, as `TEXT`"),
		&cli.IntFlag{Name: "priority", Value: task.Usual, Usage: "`N` from 0, the highest, to 9"},
		textFlag("project", "the project's `NAME`, or none; a sole project is the default"),
	}, more...)
}

func fileCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "add", ArgsUsage: "TITLE", Usage: "file a task, and print its id",
		Description: "Example:\n   crew-board add \"Test the parser\" --role builder --after 12 --body - <plan.md",
		Flags: specFlags(
			&cli.StringSliceFlag{Name: "after", Usage: "wait for the task `ID`"},
			textFlag("epic", "make it a part of the task `ID`, which then waits for it"),
			textFlag("key", "file nothing while an unfinished task has this `KEY`, and print that one's id")),
		Action: desk.With(1, 1, add),
	}, {
		Name: "edit", ArgsUsage: "ID", Usage: "change what a task asks for",
		Description: "Example:\n   crew-board edit 12 --priority 0",
		Flags:       specFlags(textFlag("title", "the new `TITLE`")),
		Action:      onTask(edit),
	}, {
		Name: "import", ArgsUsage: "[FILE]", Usage: "file tasks from JSON lines, a Markdown checklist or a Beads export, all or none",
		Description: "It prints their ids. In a checklist, a checked item is done, and an indented one is a part of the one above.\n" +
			"A JSON line has title and role, and may have id, priority, after, body, accept, project, epic and status.\n" +
			"An id is a number, or a label that other lines of the file can refer to.\n\nExample:\n" +
			"   crew-board import TODO.md --role builder\n   bd export | crew-board import --role builder\n" +
			`   echo '{"id":"api","title":"Add the API","role":"builder"}` + "\n" +
			`         {"title":"Add the page","role":"pixel","after":["api"]}' | crew-board import`,
		Flags: []cli.Flag{
			textFlag("role", "the `ROLE` of the tasks that name none"),
			textFlag("project", "the project `NAME` of the tasks that name none; a sole project is the default"),
		},
		Action: desk.With(0, 1, importLines),
	}, ingestCommand(), {
		Name: "export", Usage: "print every task but the chief's as a line that import reads",
		Description: "Example:\n   crew-board export >tasks.jsonl",
		Action:      desk.With(0, 0, export),
	}}
}

// readSpec returns what applies the flags that were given to a spec.
func readSpec(c *cli.Context) (func(*task.Spec), error) {
	if c.String("body") == "-" && c.String("accept") == "-" {
		return nil, fault.Usage("only one of --body and --accept can be read from stdin")
	}
	body, noBody := text(c, "body")
	accept, noAccept := text(c, "accept")
	return func(s *task.Spec) {
		set := func(flag string, field *string, value string) {
			if c.IsSet(flag) {
				*field = value
			}
		}
		set("title", &s.Title, c.String("title"))
		set("role", &s.Role, c.String("role"))
		set("project", &s.Project, c.String("project"))
		set("body", &s.Body, body)
		set("accept", &s.Accept, accept)
		if c.IsSet("priority") {
			s.Priority = c.Int("priority")
		}
	}, cmp.Or(noBody, noAccept)
}

func add(c *cli.Context, d *desk.Desk, args []string) error {
	apply, err := readSpec(c)
	if err != nil {
		return err
	}
	spec := task.Spec{Title: args[0], Priority: task.Usual, Key: c.String("key")}
	apply(&spec)
	if spec.After, err = cli.IDs(c.StringSlice("after")); err != nil {
		return err
	}
	if c.IsSet("epic") {
		if spec.Epic, err = cli.ID(c.String("epic")); err != nil {
			return err
		}
	}
	id, err := d.Add(spec)
	if err != nil {
		return err
	}
	if len(d.Settings.Projects) == 0 && spec.Project == "" {
		if role, _ := d.Home.Role(spec.Role); len(role.Owns) > 0 { // the owner is no role, and owns nothing
			cli.Warn(c.App.Name, fmt.Errorf("%s has no project, so nothing that task %d writes will land; add one, and run `crew-board edit %[2]d --project NAME`",
				d.Home.SettingsFile(), id))
		}
	}
	_, err = fmt.Println(id)
	return err
}

func edit(c *cli.Context, d *desk.Desk, id int64) error {
	if c.NumFlags() == 0 {
		return fault.Usage("say what to change; see `crew-board edit --help`")
	}
	apply, err := readSpec(c)
	if err != nil {
		return err
	}
	return d.Edit(id, apply)
}

func importLines(c *cli.Context, d *desk.Desk, _ []string) error {
	in, err := relay.Open(cmp.Or(c.Args().First(), "-"))
	if err != nil {
		return err
	}
	defer in.Close()
	lines, err := d.ReadLines(in, desk.Line{Role: c.String("role"), Project: c.String("project")})
	if err != nil {
		return err
	}
	ids, err := d.Import(lines)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, id := range ids {
		fmt.Fprintln(out, id)
	}
	return out.Flush()
}

func export(_ *cli.Context, d *desk.Desk, _ []string) error { return cli.JSONLines(d.Export()) }
