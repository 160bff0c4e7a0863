//go:build real

package runner_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// At this price one of the stand-in's replies costs $1.
const dollarAReply = "price = {input = 500, cached = 100, output = 5000}"

// codexCrew has a builder on the real Codex client, which faces a stand-in.
func codexCrew(t *testing.T, script func(standin.Request) standin.Reply, settings string, role ...string) (*crewtest.Crew, *standin.Server) {
	c, api := crewtest.New(t), standin.Start(t, script)
	c.Init(settings, fmt.Sprintf("[codex]\nbin = %q\nurl = %q", crewtest.Codex(t), api.CodexURL()))
	c.Write(c.Home.SecretsFile(), "CODEX_API_KEY=made-up-codex-key\nSHOP_TOKEN=made-up-shop-token\n")
	c.Charter("builder", append(role, `runner = "codex"`)...)
	return c, api
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestCodexLandsATask(t *testing.T) {
	c, api := codexCrew(t, func(r standin.Request) standin.Reply {
		if strings.HasPrefix(r.Brief, "# Review") {
			return standin.Steps(r, standin.Bash("crew-board approve --score 9"))
		}
		return standin.Steps(r, standin.Bash(`echo "key=$CODEX_API_KEY granted=${#SHOP_TOKEN}" >seen && crew-board done --summary Wrote.`))
	}, "", `owns = ["**"]`, `secrets = ["SHOP_TOKEN"]`)
	c.Charter("judge", `runner = "codex"`, `model = "another-model"`, dollarAReply)
	c.Write(filepath.Join(c.Repo, "AGENTS.md"), "Scripts are plain sh.\n")
	c.Write(filepath.Join(c.Repo, ".codex", "config.toml"), `developer_instructions = "from the project's settings"`)
	c.Write(filepath.Join(c.Dir, "user", ".codex", "AGENTS.md"), "from the owner's settings")
	c.Project("test -s seen", "judge")
	c.Env = append(c.Env, "CODEX_API_KEY=a-stray-key", "OPENAI_API_KEY=a-stray-key")
	c.Do("crew-board", "add", "Write it", "--role", "builder")
	c.Do("crew", "run", "--no-wait")

	logs := c.Do("crew", "logs", "1")
	has(t, logs, "> ", "crew-board done", "Done.\n-- finished")
	lacks(t, logs, `"type"`)
	same(t, "what landed", c.Git("show", "main:seen"), "key= granted=18")
	for _, r := range api.Requests() {
		same(t, "the key", r.Credential, "made-up-codex-key")
		same(t, "copies of AGENTS.md", strings.Count(r.Body, "Scripts are plain sh."), 1)
		has(t, r.System, "You are ")
		lacks(t, r.Body, "'s settings", "spawn_agent")
	}
	ended := c.Events("run.ended")
	same(t, "the tokens", ended[0].Tokens, standin.Usual.Plus(standin.Usual))
	same(t, "the cost without a price", ended[0].CostUSD, nil)
	same(t, "the cost with one", *ended[1].CostUSD, 2)
	same(t, "the charge", c.Task(1).Charged, 2+2)
	c.Write(c.Home.SecretsFile(), "SHOP_TOKEN=made-up-shop-token\n")
	report, _ := c.Command("crew", "doctor").CombinedOutput() // it fails, with findings
	has(t, string(report), "no login for Codex")
}

func TestCodexResumesAfterALimit(t *testing.T) {
	for name, lost := range map[string]bool{"kept": false, "lost": true} {
		t.Run(name, func(t *testing.T) {
			until := time.Now().Add(2 * time.Hour).Truncate(time.Second)
			c, api := codexCrew(t, func(r standin.Request) standin.Reply {
				if !strings.Contains(r.System, "A new charter.") {
					return standin.Steps(r, standin.Bash("echo first-run"), standin.CodexLimit(until))
				}
				return standin.Steps(r, standin.Bash("crew-board done"))
			}, "", dollarAReply)
			c.Do("crew-board", "add", "Write it", "--role", "builder")
			c.Do("crew", "run", "--no-wait")
			c.Write(c.Home.Path("agents", "builder", "SYSTEM.md"), "A new charter.")
			if lost {
				c.Do("rm", "-r", c.Home.CodexDir())
			}
			c.Advance(3 * time.Hour)
			c.Do("crew", "run", "--no-wait")

			ended, requests := c.Events("run.ended"), api.Requests()
			same(t, "the first run", []any{ended[0].Outcome, ended[0].ResetsAt.Unix(), *ended[0].CostUSD}, []any{task.OutLimited, until.Unix(), 1})
			same(t, "the second", []any{ended[1].Outcome, ended[1].Tokens, *ended[1].CostUSD}, []any{task.OutDone, standin.Usual.Plus(standin.Usual), 2})
			same(t, "it remembers", strings.Contains(requests[len(requests)-1].Body, "first-run"), !lost)
		})
	}
}

func TestCodexIsHeldToItsBudget(t *testing.T) {
	c, api := codexCrew(t, func(standin.Request) standin.Reply { return standin.Bash("sleep 0.3") }, "attempts = 1", dollarAReply, "run_budget = 2.5")
	c.Do("crew-board", "add", "Never finish", "--role", "builder")
	_ = c.Command("crew", "run", "--no-wait").Run() // it ends with the task blocked
	e := c.Events("run.ended")[0]
	has(t, e.Cause, "allowance of $2.5")
	if n := len(api.Requests()); e.Outcome != task.OutTimeout || e.Resume == "" || n > 5 || *e.CostUSD < 3 {
		t.Errorf("after %d requests: %+v", n, e.Ending)
	}
}

func codexRig(t *testing.T, replies ...standin.Reply) *rig {
	r := newRig(t, steps(replies...))
	r.Role.Runner, r.Role.Model = home.RunnerCodex, ""
	r.Codex, r.Secrets = home.Codex{Bin: crewtest.Codex(t), URL: r.api.CodexURL()}, home.Secrets{home.CodexKey: "made-up-key"}
	writeFiles(t, r.ConfigDir, map[string]string{"roles/builder/config.toml": "not read"})
	return r
}

func TestCodexFailures(t *testing.T) {
	for _, c := range []struct {
		status  int
		code    string
		failure task.Outcome
		cause   string
	}{
		{401, "invalid_api_key", task.OutAuth, "CODEX_API_KEY"},
		{429, "insufficient_quota", task.OutAuth, "no credit"},
		{429, "rate_limit_exceeded", task.OutLimited, "limit was reached"},
		{500, "server_error", task.OutLimited, "not answering"},
		{503, "server_is_overloaded", task.OutLimited, "not answering"},
		{404, "model_not_found", task.OutFailed, "model is unknown"},
		{400, "context_length_exceeded", task.OutFailed, "too long"},
	} {
		t.Run(c.code, func(t *testing.T) {
			result := codexRig(t, standin.Reply{Status: c.status, Code: c.code, Text: "scripted"}).run()
			same(t, "the failure", result.Failure, c.failure)
			same(t, "it must start anew", result.Unresumable, c.status == 400)
			has(t, result.Cause, c.cause)
		})
	}
}

func TestCodexAnswersWithoutTools(t *testing.T) {
	r := codexRig(t, standin.Answer([]int{7}))
	r.Session, r.Schema, r.Role.Model = "", `{"type":"object"}`, "another-model"
	result, request := r.succeed()
	same(t, "the answer", string(result.Structured), "[7]")
	same(t, "it has a shell", slices.Contains(request.Tools, "exec_command"), false)
}

func TestCodexLoginInItsFolderAndMCP(t *testing.T) {
	r := codexRig(t, standin.Use("mcp__box__peek", struct{}{}))
	writeFiles(t, r.ConfigDir, map[string]string{"auth.json": `{"auth_mode":"apikey","OPENAI_API_KEY":"made-up-login"}`})
	r.program("box", `while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"box","version":"1"}}' ;;
	*tools/list*) result='{"tools":[{"name":"peek","inputSchema":{"type":"object"}}]}' ;;
	*tools/call*) result='{"content":[{"type":"text","text":"'"$PLACE has ${#BOX_KEY}"'"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'"$result}"
done`)
	r.Secrets, r.Role.MCP = home.Secrets{"BOX_KEY": "made-up-box"}, []string{"box"}
	r.Servers = map[string]home.MCP{"box": {Command: []string{"box"}, Secrets: []string{"BOX_KEY"}, Env: map[string]string{"PLACE": "hall"}}}
	_, request := r.succeed()
	same(t, "the key", request.Credential, "made-up-login")
	has(t, request.Result, "hall has 11")
}
