//go:build real

package test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

const (
	apiKey       = "ANTHROPIC_API_KEY=sk-ant-made-up-for-tests"
	subscription = "CLAUDE_CODE_OAUTH_TOKEN=sk-ant-oat-made-up-for-tests"
	// replyCost is the list price of one of the stand-in's replies on Opus.
	replyCost = 0.0068
)

// withClient makes a crew of the default team, whose real client talks to a stand-in.
func withClient(t *testing.T, secret string, script func(standin.Request) standin.Reply, settings ...string) (*crewtest.Crew, *standin.Server) {
	c, api := crewtest.New(t), standin.Start(t, script)
	c.Do("crew", "init")
	settings = append(settings, "[claude]", fmt.Sprintf("bin = %q", crewtest.Claude(t)), "[claude.env]")
	for name, value := range api.Env() {
		settings = append(settings, fmt.Sprintf("%s = %q", name, value))
	}
	c.Configure(settings...)
	c.Write(c.Home.SecretsFile(), secret+"\n")
	return c, api
}

func outcomes(c *crewtest.Crew, id int64) (list []task.Outcome) {
	for _, e := range c.Events("") {
		if e.Ending != nil && e.Task == id {
			list = append(list, e.Outcome)
		}
	}
	return list
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectCost(t *testing.T, c *crewtest.Crew, want float64) {
	t.Helper()
	var sum float64
	for _, e := range c.Events("run.ended") {
		if e.CostUSD == nil {
			t.Fatalf("run %d has no cost", e.Run)
		}
		sum += *e.CostUSD
	}
	if math.Abs(sum-want) > 1e-6 {
		t.Errorf("the runs cost $%f, want $%f", sum, want)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// night plays the whole team. Task 2 fails the gate once, and task 3 is rejected once.
func night(dir func(id int) string, together func()) func(standin.Request) standin.Reply {
	commit := standin.Bash(`git add -A && git commit -qm "Work on task $CREW_TASK" && crew-board done --summary "Wrote it."`)
	return func(r standin.Request) standin.Reply {
		says := func(text string) bool { return strings.Contains(r.Brief, text) }
		switch {
		case says("# Task 1:") && says("Its parts so far"):
			return standin.Steps(r, standin.Bash(`make test && test "$(sh hello.sh; sh bye.sh)" = "$(printf 'hello\nbye')" && crew-board done --summary "Both greet."`))
		case says("# Task 1:"):
			return standin.Steps(r, standin.Bash(`crew-board import <<'EOF'
{"title":"Say hello","role":"builder","accept":"hello.sh prints hello"}
{"title":"Say bye","role":"builder","accept":"bye.sh prints bye"}
EOF
crew-board done --summary "Two tasks."`))
		case says("# Task 2:") && says("the gate exited"):
			return standin.Steps(r, standin.Bash("echo 'echo hello' >hello.sh"), commit)
		case says("# Task 2:"):
			together()
			return standin.Steps(r, standin.Write(dir(2)+"/hello.sh", "echo 'hello\n"), commit)
		case says("# Task 3:") && says("prints by, not bye"):
			file := dir(3) + "/bye.sh"
			return standin.Steps(r, standin.Use("Read", struct {
				File string `json:"file_path"`
			}{file}), standin.Use("Edit", struct {
				File string `json:"file_path"`
				Old  string `json:"old_string"`
				New  string `json:"new_string"`
			}{file, "echo by", "echo bye"}), commit)
		case says("# Task 3:"):
			together()
			return standin.Steps(r, standin.Write(dir(3)+"/bye.sh", "echo by\n"), commit)
		case says("# Review task") && says("+echo by\n"):
			return standin.Steps(r, standin.Bash(`crew-board reject --score 4 --reason "bye.sh:1 prints by, not bye"`))
		}
		return standin.Steps(r, standin.Bash("crew-board approve --score 9"))
	}
}

func TestNightThroughTheRealClient(t *testing.T) {
	var c *crewtest.Crew
	var api *standin.Server
	bothBuilding := func() {
		c.Await("two builders at once", func() bool {
			asked := func(brief string) bool {
				return slices.ContainsFunc(api.Requests(), func(r standin.Request) bool { return strings.HasPrefix(r.Brief, brief) })
			}
			return asked("# Task 2:") && asked("# Task 3:")
		})
	}
	c, api = withClient(t, apiKey, night(func(id int) string { return c.Home.WorkDir(int64(id)) }, bothBuilding), `conductor = "auto"`)
	c.Write(filepath.Join(c.Repo, "Makefile"), "test:\n\tfor f in *.sh; do test ! -e $$f || sh -n $$f || exit 1; done\n")
	c.Write(filepath.Join(c.Repo, "CLAUDE.md"), "Scripts are plain sh.\n")
	c.MakeRepo()
	c.Env = append(c.Env, "ANTHROPIC_API_KEY=sk-ant-the-owners-stray-key", "CLAUDECODE=1")

	summary := c.Do("crew", "run", "--repo", c.Repo, "Greet and take leave")
	t.Log(summary)

	expect(t, "the goal", outcomes(c, 1), []task.Outcome{"done", "done"})
	expect(t, "hello", outcomes(c, 2), []task.Outcome{"done", "red", "done", "passed", "approved", "landed"})
	expect(t, "bye", outcomes(c, 3), []task.Outcome{"done", "passed", "rejected", "done", "passed", "approved", "landed"})
	expect(t, "the owner's checkout", read(t, c.Repo, "hello.sh")+read(t, c.Repo, "bye.sh"), "echo hello\necho bye\n")
	expect(t, "the summary", strings.HasPrefix(summary, "3 tasks done and 2 landed") && strings.Contains(summary, "Both greet."), true)
	expectCost(t, c, replyCost*float64(len(api.Requests())))
	c.Do("crew-ledger", "verify")
	for _, r := range api.Requests() {
		expect(t, "the key", "ANTHROPIC_API_KEY="+r.Credential, apiKey)
		expect(t, "CLAUDE.md reaches the model", strings.Contains(r.Body, "Scripts are plain sh."), true)
		expect(t, "a tool call failed: "+r.Result, r.Failed, false)
		if r.Step == 0 && r.Size > 25_000 {
			t.Errorf("a first request has %d bytes", r.Size)
		}
	}
	logs := c.Do("crew", "logs", "1")
	expect(t, "the transcript is readable: "+logs, strings.Contains(logs, "crew-board import") && !strings.Contains(logs, `"type":`), true)
}

func TestTaskTextReachesTheModelAsText(t *testing.T) {
	c, api := withClient(t, apiKey, func(r standin.Request) standin.Reply {
		return standin.Steps(r, standin.Bash("crew-board done --summary \"$(cat <<'EOF'\nThe answer.\nEOF\n)\""))
	})
	private := filepath.Join(c.Dir, "private.txt")
	c.Write(private, "not for the model")
	c.Do("crew-board", "add", "/usage", "--role", "scout", "--body", "@"+private)
	c.Do("crew", "run")
	expect(t, "the result", c.Task(1).Summary, "The answer.")
	first := api.Requests()[0]
	expect(t, "the text", strings.Contains(first.Brief, "/usage\n\n@"+private), true)
	expect(t, "the file was inlined", strings.Contains(first.Body, "not for the model"), false)
}

func TestConductorThroughTheRealClient(t *testing.T) {
	c, api := withClient(t, apiKey, func(standin.Request) standin.Reply {
		return standin.Answer(struct {
			Picks []task.Pick `json:"picks"`
		}{[]task.Pick{{Agent: "scout", Task: 2, Reason: "others need it"}}})
	})
	var lines strings.Builder
	for i := range 500 {
		fmt.Fprintf(&lines, "{\"title\":%q,\"role\":%q}\n", strings.Repeat(`"\`, 200), []string{"builder", "scout", "pixel"}[i%3])
	}
	c.Feed(lines.String(), "crew-board", "import")
	expect(t, "the picks", c.Do("conductor-wrap"), `{"agent":"scout","task":2,"reason":"others need it"}`)
	r := api.Requests()[0]
	expect(t, "its tools", r.Tools, []string{"StructuredOutput"})
	expect(t, "its model", strings.Contains(r.Model, "sonnet"), true)
	if r.Size > 8000 {
		t.Errorf("its request has %d bytes", r.Size)
	}
}

func TestNoLogin(t *testing.T) {
	c, api := withClient(t, "", func(standin.Request) standin.Reply { return standin.Say("unexpected") })
	c.MakeRepo()
	before := read(t, c.Home.SettingsFile())
	cmd := c.Command("crew", "run", "--repo", c.Repo, "Do it")
	out, _ := cmd.CombinedOutput()
	expect(t, "the exit code", cmd.ProcessState.ExitCode(), 78)
	expect(t, "one line with the next step: "+string(out), strings.Count(string(out), "\n") == 1 && strings.Contains(string(out), "crew login"), true)
	expect(t, "crew.toml", read(t, c.Home.SettingsFile()), before)
	expect(t, "events and requests", len(c.Events(""))+len(api.Requests()), 0)
}
