package runner_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// The captures have no rollout beside them, as when a wrapper has died.
func TestCodexCaptures(t *testing.T) {
	for name, want := range map[string]struct {
		failure task.Outcome
		tokens  task.Tokens
		cost    float64
		shown   string
	}{
		"tool_ok": {"", task.Tokens{Input: 120, CacheRead: 80, Output: 10}, 0.000228, "> /bin/bash -lc 'echo hi'\n    hi\nok\n-- finished"},
		"resume":  {"", task.Tokens{}, unknown, "the conversation has used 180 tokens in, 120 cached, 15 out"},
		"err_401": {task.OutAuth, task.Tokens{}, unknown, "-- failed: unexpected status 401"},
		"err_429": {task.OutLimited, task.Tokens{}, unknown, "-- failed: exceeded retry limit"},
	} {
		t.Run(name, func(t *testing.T) {
			capture, err := os.ReadFile("testdata/codex_" + name + ".jsonl")
			must(t, err)
			req := request(t)
			req.Role.Runner, req.Role.Price, req.Resume = home.RunnerCodex, &home.Price{Input: 1, Cached: new(0.1), Output: 10}, name == "resume"
			client := runner.New(req)
			_, err = client.Write(capture)
			must(t, err)
			r := client.Result(proc.Exit{Code: min(len(want.failure), 1)}, "")
			if r.Failure != want.failure || r.Tokens != want.tokens || !r.Started || !strings.HasPrefix(r.Session, "01a2d52d") {
				t.Errorf("got %+v", r)
			}
			costs(t, r, want.cost)
			var shown strings.Builder
			must(t, runner.Render(&shown, bytes.NewReader(capture)))
			has(t, shown.String(), want.shown)
			lacks(t, shown.String(), `"type"`)
		})
	}
}

func TestCodexRoles(t *testing.T) {
	for _, c := range []struct {
		settings, role, problem string
		runCap                  float64
	}{
		{runCap: 2},
		{settings: "budget.run = 0.5", runCap: 0.5},
		{settings: "budget.run = 0"},
		{role: "run_budget = 7", runCap: 7},
		{role: "price = {input = 1, output = 8}", runCap: 10},
		{role: "price = {input = 1}", problem: "price needs"},
		{role: `model = "sonnet"`, problem: "is Claude's"},
		{role: `tools = ["Bash(git *)"]`, problem: "cannot be held to a list of commands"},
	} {
		dir := t.TempDir()
		writeFiles(t, dir, map[string]string{"crew.toml": c.settings, "agents/judge/agent.toml": "runner = \"codex\"\n" + c.role})
		crew, err := home.Home(dir).Crew()
		switch {
		case err != nil && c.problem != "":
			has(t, err.Error(), c.problem)
		case err != nil || c.problem != "" || crew.RunCap("judge") != c.runCap || crew.Roles["judge"].Model != "":
			t.Errorf("%+v: got %+v, %v", c, crew, err)
		}
	}
}

func TestCodexWindowWithoutAReset(t *testing.T) {
	req := request(t)
	req.Role.Runner, req.Codex.Bin, req.Secrets = home.RunnerCodex, "false", home.Secrets{home.CodexKey: "made-up-key"}
	client := runner.New(req)
	_, err := client.Call()
	must(t, err)
	writeFiles(t, req.ConfigDir, map[string]string{"roles/builder/sessions/2027/01/01/rollout-0-" + session + ".jsonl": `{"type":"event_msg",` +
		`"payload":{"rate_limits":{"primary":{"used_percent":100,"resets_at":null},"secondary":{"used_percent":40,"resets_at":2000000000}}}}` + "\n"})
	_, err = client.Write([]byte(`{"type":"thread.started","thread_id":"` + session + `"}` + "\n"))
	must(t, err)
	if w := client.Result(proc.Exit{Code: 1}, "").Window; w == nil || *w != (task.Window{Used: 1}) {
		t.Errorf("got %+v", w)
	}
}
