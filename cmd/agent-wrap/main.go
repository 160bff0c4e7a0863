// Command agent-wrap supervises one run of one role, and records how it ended.
package main

import (
	"runtime/debug"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/run"
)

func main() {
	debug.SetGCPercent(25) // it lives as long as its run, and mostly passes output through
	cli.Main(&cli.App{
		Name:  "agent-wrap",
		Usage: "run one role on one task, and record how it ended",
		Description: "With --task it takes a slot as dispatch would, prints the ended run as JSON, and exits 0\n" +
			"if the agent gave a verdict. It exits 75 if the task has to wait.\n\nExample:\n   agent-wrap --task 12 | jq .outcome",
		Flags:  dispatch.WrapFlags(&cli.Int64Flag{Name: "task", Usage: "work on the `TASK`, or review it if that is next", DefaultText: "none"}),
		Action: dispatch.WrapTask(run.Agent),
	})
}
