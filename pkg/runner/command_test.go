package runner_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func commandRequest(t *testing.T, argv ...string) runner.Request {
	req := request(t)
	req.Role.Runner, req.Role.Command = home.RunnerCommand, argv
	return req
}

func TestCommandCall(t *testing.T) {
	t.Setenv(world.DryRunVar, "1") // a command is no model
	req := commandRequest(t, "./work.sh", "fast")
	req.Secrets = home.Secrets{"ANTHROPIC_API_KEY": "made-up-key"}
	_, err := runner.New(req).Call()
	misconfigured(t, err, "agents/builder/agent.toml", "./work.sh")

	writeFiles(t, req.Dir, map[string]string{"work.sh": "#!/bin/sh\n"})
	c := call(t, req)
	if !slices.Equal(c.Argv, []string{filepath.Join(req.Dir, "work.sh"), "fast"}) || string(c.Stdin) != req.Brief || c.Env != nil {
		t.Errorf("got %q", c)
	}
}

func TestCommandResult(t *testing.T) {
	for _, c := range []struct {
		output, schema    string
		exit              proc.Exit
		want              task.Outcome
		structured, cause string
	}{
		{output: strings.Repeat("noise\n", 20_000) + "the end\n"},
		{output: "{\n\"a\": 1}\n", schema: "{}", structured: "{\n\"a\": 1}"},
		{output: "thinking\n[1]\n", schema: "{}", structured: "[1]"},
		{output: "prose", schema: "{}", want: task.OutFailed, cause: "JSON"},
		{exit: proc.Exit{Code: 3}, want: task.OutFailed, cause: "status 3: last words"},
		{exit: timedOut, want: task.OutTimeout, cause: "timed out"},
	} {
		req := commandRequest(t, "true")
		req.Schema = c.schema
		r := judge(t, req, c.output, c.exit, "first words\nlast words\n")
		if r.Failure != c.want || string(r.Structured) != c.structured || r.Started {
			t.Errorf("%.20q gave %q, %s", c.output, r.Failure, r.Structured)
		}
		has(t, r.Text, strings.TrimSpace(c.output[max(0, len(c.output)-1000):]))
		has(t, r.Cause, c.cause)
		costs(t, r, 0)
	}
}
