// Command crew-land checks and merges finished work.
package main

import (
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/land"
)

func main() {
	cli.Main(&cli.App{
		Name:  "crew-land",
		Usage: "check finished work against its role's paths and the gate, and merge it once approved",
		Description: "With --task it takes a slot as dispatch would, prints the ended run as JSON, and exits 0\n" +
			"if the work passed or landed. It exits 75 if the task has to wait. Where a project lands by\n" +
			"pull request, each landing opens that or takes one look at it.\n\nExample:\n   crew-land --task 12 | jq .outcome",
		Flags:  dispatch.WrapFlags(&cli.Int64Flag{Name: "task", Usage: "check the `TASK`, or land it if that is next", DefaultText: "none"}),
		Action: dispatch.WrapTask(land.Step),
	})
}
