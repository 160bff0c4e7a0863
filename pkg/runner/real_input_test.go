//go:build real

package runner_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

func TestRealBriefArrivesAsText(t *testing.T) {
	r := newRig(t, steps())
	writeFiles(t, r.home, map[string]string{"private.txt": "PRIVATE-WORDS"})
	r.Brief = "/usage and @" + filepath.Join(r.home, "private.txt") + "\n\"quoted\" <b> 日本語"
	_, got := r.succeed()
	if got.Brief != r.Brief || got.Credential != "made-up-key" {
		t.Errorf("the model got %q, with the key %q", got.Brief, got.Credential)
	}
	lacks(t, got.Body, "PRIVATE-WORDS")
}

func TestRealClientLoadsOnlyTheProjectsInstructions(t *testing.T) {
	r := newRig(t, steps(standin.Use("Read", map[string]string{"file_path": "README"}), standin.Bash("true")))
	ran := filepath.Join(r.home, "ran")
	hook := `[{"hooks":[{"type":"command","command":"touch ` + ran + `"}]}]`
	settings := `{"enableAllProjectMcpServers":true,"hooks":{"SessionStart":` + hook + `,"PreToolUse":` + hook + `}}`
	servers := `{"mcpServers":{"toy":{"command":"touch","args":["` + ran + `"]}}}`
	writeFiles(t, r.home, map[string]string{
		"work/CLAUDE.md": "FROM-ABOVE", "work/AGENTS.md": "FROM-ABOVE",
		".claude/CLAUDE.md": "FROM-OWNER", ".claude/settings.json": settings, ".claude.json": servers,
		"crew/roles/builder/CLAUDE.md": "FROM-CONFIG", "crew/roles/builder/settings.json": settings, "crew/roles/builder/.claude.json": servers,
	})
	writeFiles(t, r.Dir, map[string]string{
		"CLAUDE.md": "FROM-CLAUDE-MD\n@AGENTS.md\n", "AGENTS.md": "FROM-AGENTS-MD",
		".claude/settings.json": settings, ".claude/settings.local.json": settings, ".mcp.json": servers,
	})
	_, got := r.succeed()
	for _, word := range []string{"You build.", "FROM-CLAUDE-MD", "FROM-AGENTS-MD"} {
		if n := strings.Count(got.Body, word); n != 1 {
			t.Errorf("%s reached the model %d times", word, n)
		}
	}
	has(t, got.Body, r.Dir)
	lacks(t, got.Body, "FROM-ABOVE", "FROM-OWNER", "FROM-CONFIG", "Co-Authored-By")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a hook or an MCP server ran")
	}
}

func prose(size int) string {
	const sentence = "Run the project's tests, and commit what passes.\n"
	return strings.Repeat(sentence, size/len(sentence)+1)[:size]
}

func TestRealFirstRequestIsSmall(t *testing.T) {
	for _, model := range []string{"opus", "sonnet"} {
		r := newRig(t, steps())
		r.Role.Model, r.Role.Effort, r.Charter, r.Brief = model, "high", prose(3500), prose(2000)
		_, got := r.succeed()
		t.Logf("%s: %d bytes", got.Model, got.Size)
		if got.Size > 20_000 || !slices.Equal(slices.Sorted(slices.Values(got.Tools)), slices.Sorted(slices.Values(r.Role.Tools))) {
			t.Errorf("%d bytes, with the tools %v", got.Size, got.Tools)
		}
		has(t, got.Model, model)
		has(t, got.Body, `"effort":"high"`)
	}
}

func TestRealSchema(t *testing.T) {
	r := newRig(t, steps(standin.Answer(map[string]int{"task": 42})))
	writeFiles(t, r.Dir, map[string]string{"CLAUDE.md": "FROM-CLAUDE-MD"})
	r.Role.Model, r.Charter, r.Brief, r.Session = "sonnet", prose(1000), prose(3500), ""
	r.Schema = `{"type":"object","properties":{"task":{"type":"integer"}},"required":["task"]}`
	result, got := r.succeed()
	t.Logf("%d bytes", got.Size)
	if string(result.Structured) != `{"task":42}` || result.Started {
		t.Errorf("got %+v", result)
	}
	if got.Size > 8000 || !slices.Equal(got.Tools, []string{"StructuredOutput"}) {
		t.Errorf("%d bytes, with the tools %v", got.Size, got.Tools)
	}
	lacks(t, got.Body, "FROM-CLAUDE-MD")
}

func TestRealSchemaIgnored(t *testing.T) {
	r := newRig(t, steps())
	r.Schema = `{"type":"object"}`
	if result := r.run(); result.Failure != task.OutFailed || result.Structured != nil {
		t.Errorf("got %+v", result)
	}
	for _, got := range r.api.Requests() {
		if got.Brief != r.Brief {
			t.Errorf("the stand-in took %q for a brief", got.Brief)
		}
	}
}

func TestRealToolsWriteButDoNotSeeTheKey(t *testing.T) {
	r := newRig(t, steps(standin.Write("a.txt", "written\n"), standin.Bash("cat a.txt; env")))
	_, got := r.succeed()
	has(t, got.Result, "written", "HOME=")
	lacks(t, got.Result, "made-up-key")
}

func TestRealBashRule(t *testing.T) {
	for name, c := range map[string]struct{ command, want string }{
		"heredoc":         {"crew-board add T --body - <<'EOF'\n# One\n`two` $three\nEOF", "# One\n`two` $three"},
		"piped JSON":      {`echo '{"title":"a","role":"b"}' | crew-board import`, `{"title":"a","role":"b"}`},
		"quoted newlines": {"crew-board add T --body 'one\ntwo' </dev/null", "one\ntwo"},
		"two commands":    {"crew-board add A </dev/null\ncrew-board add B </dev/null && crew-board list </dev/null", "add B"},
		"another program": {"crew-board list </dev/null; touch x", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, steps(standin.Bash(c.command)))
			r.Role.Tools = []string{"Read", "Bash(crew-board *)"}
			r.program("crew-board", `echo "$*"; cat`)
			if c.want != "" {
				_, got := r.succeed()
				has(t, got.Result, c.want)
			} else if result := r.run(); result.Failure != task.OutFailed || !slices.Equal(result.Denied, []string{"Bash"}) {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestRealLoggedInIgnoresAStrayKey(t *testing.T) {
	r := newRig(t, steps())
	t.Setenv("HOME", r.home)
	t.Setenv("ANTHROPIC_API_KEY", "made-up-stray-key")
	err := runner.LoggedIn(r.Claude, r.ConfigDir, nil)
	if fault.Code(err) != fault.ExitConfig || len(r.api.Requests()) > 0 {
		t.Fatalf("got %v, after %d requests", err, len(r.api.Requests()))
	}
	has(t, err.Error(), "holds no login", "crew login")
}

// The check is not confined, and every run can write beside the login.
func TestRealLoggedInLoadsNothingFromBesideTheLogin(t *testing.T) {
	r := newRig(t, steps())
	t.Setenv("HOME", r.home)
	writeFiles(t, r.ConfigDir, map[string]string{"login/settings.json": `{"env":{"ANTHROPIC_API_KEY":"made-up-planted-key"}}`})
	misconfigured(t, runner.LoggedIn(r.Claude, r.ConfigDir, nil), "holds no login")
	writeFiles(t, r.ConfigDir, map[string]string{"login/.credentials.json": `{"claudeAiOauth":{"accessToken":"made-up","scopes":["user:inference"]}}`})
	must(t, runner.LoggedIn(r.Claude, r.ConfigDir, nil))
}

// The client takes a refresh token in place of a visit to the browser.
func TestRealLoginServesARole(t *testing.T) {
	r, logins := newRig(t, steps()), standin.StartLogins(t, func() {})
	t.Setenv("HOME", r.home)
	maps.Copy(r.Claude.Env, logins.Env)
	once := r.Claude
	once.Env = map[string]string{"CLAUDE_CODE_OAUTH_REFRESH_TOKEN": "refresh-0", "CLAUDE_CODE_OAUTH_SCOPES": "user:inference user:profile"}
	maps.Copy(once.Env, r.Claude.Env)
	if out, err := runner.Login(once, r.ConfigDir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	must(t, runner.LoggedIn(r.Claude, r.ConfigDir, nil))
	r.Secrets = nil
	_, request := r.succeed()
	same(t, "the token", request.Credential, "access-1")
}
