// Command crew-propose asks the owner to approve a change, which code then applies.
package main

import (
	"fmt"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/task"
)

func main() {
	relay.Main(&cli.App{
		Name: "crew-propose", Usage: "ask the owner to approve a new project, grant or loop",
		Description: "It prints the question's id. Nothing changes until the owner answers Approve.\n\n" +
			"Example:\n   crew-propose grant seo --mcp browser --reason \"To read the search console\"",
		Commands: []*cli.Command{
			command("project", "NAME", "take on a repository", `shop --repo ~/src/shop`, []setting{
				{flag: "repo", usage: "the repository's `DIR`"}, {flag: "branch", usage: "the `BRANCH` that work lands on"},
				{flag: "setup", usage: "the setup `COMMAND`"}, {flag: "gate", usage: "the test `COMMAND`"},
			}),
			command("grant", "ROLE", "give a role more rights", `content --owns "blog/**"`, []setting{
				{flag: "owns", usage: "let it change this `PATTERN` in projects"}, {flag: "writable", usage: "let it write to this `DIR`"},
				{flag: "secret", usage: "give it this `NAME` from secrets.env"}, {flag: "mcp", usage: "give it the MCP server `NAME`"},
				{flag: "tool", usage: "give it the client's `TOOL`"},
			}),
			command("loop", "NAME", "start a scheduled loop",
				`disk --settings 'schedule = "0 8 * * *"' --precheck "df -P | awk '+$5 > 90'" --prompt "Tell the owner which disk is filling."`, []setting{
					{flag: "settings", usage: "the `TEXT` of loop.toml", file: "loop.toml"},
					{flag: "precheck", usage: "the shell `SCRIPT` that prints the work, if there is any", file: "precheck"},
					{flag: "prompt", usage: "the `TEXT` that the model gets with that", file: "PROMPT.md"},
				}),
		},
	})
}

// A setting is a flag whose values go into the proposal: as they are, or as the text of a file.
type setting struct{ flag, usage, file string }

func command(kind, name, usage, example string, settings []setting) *cli.Command {
	flags := []cli.Flag{&cli.StringFlag{Name: "reason", Usage: "why, as `TEXT`"}}
	for _, s := range settings {
		flags = append(flags, &cli.StringSliceFlag{Name: s.flag, Usage: s.usage})
	}
	return &cli.Command{
		Name: kind, ArgsUsage: name, Usage: usage, Flags: flags, Description: "Example:\n   crew-propose " + kind + " " + example,
		Action: desk.With(1, 1, func(c *cli.Context, d *desk.Desk, args []string) error {
			p := task.Proposal{Kind: kind, Name: args[0], Files: map[string]string{}, Values: map[string][]string{}}
			for _, s := range settings {
				if values := c.StringSlice(s.flag); s.file != "" {
					p.Files[s.file] = append(values, "")[0] + "\n"
				} else if len(values) > 0 {
					p.Values[s.flag] = values
				}
			}
			id, err := d.Propose(p, c.String("reason"))
			if err == nil {
				_, err = fmt.Println(id)
			}
			return err
		}),
	}
}
