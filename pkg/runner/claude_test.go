package runner_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/world"
)

func call(t *testing.T, req runner.Request) runner.Call {
	t.Helper()
	c, err := runner.New(req).Call()
	must(t, err)
	return c
}

func systemPrompt(t *testing.T, req runner.Request) string {
	t.Helper()
	argv := call(t, req).Argv
	text, err := os.ReadFile(argv[slices.Index(argv, "--system-prompt-file")+1])
	must(t, err)
	return string(text)
}

func TestRoleShapesTheCall(t *testing.T) {
	req := request(t)
	req.Role.Tools, req.Role.Effort, req.BudgetUSD = []string{"Read", "Bash(crew-board *)", "Bash(git log *)"}, "high", 2.5
	c := call(t, req)
	has(t, strings.Join(c.Argv, "|"), "--tools|Read,Bash|--allowedTools|Read|Bash(crew-board *)|Bash(git log *)|--",
		"--model|opus", "--effort|high", "--autocompact|200000", "--max-budget-usd|2.5", "--session-id|"+session)
	has(t, strings.Join(c.Env, "|"), "BASH_DEFAULT_TIMEOUT_MS=600000|", "BASH_MAX_TIMEOUT_MS=1200000|")

	req.Resume = true
	has(t, strings.Join(call(t, req).Argv, "|"), "--resume|"+session)

	req.Schema, req.Session = "{}", ""
	has(t, strings.Join(call(t, req).Argv, "|"), "--tools||--json-schema|{}", "--no-session-persistence")
}

func TestBriefIsMarkedAsText(t *testing.T) {
	req := request(t)
	req.Brief = "/usage of @notes.txt\n\"quoted\""
	var sent struct {
		Composed bool `json:"client_composed"`
		Message  struct{ Content string }
	}
	must(t, json.Unmarshal(call(t, req).Stdin, &sent))
	if !sent.Composed || sent.Message.Content != req.Brief {
		t.Errorf("sent %+v", sent)
	}
}

func TestOneCredentialAndOnlyFromSecrets(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "stray")
	t.Setenv("CLAUDECODE", "stray")
	req := request(t)
	req.Claude.Env = map[string]string{"EXTRA": "1"}
	req.Secrets = home.Secrets{"CLAUDE_CODE_OAUTH_TOKEN": "token", "ANTHROPIC_API_KEY": "outranking", "DEPLOY": "ungranted"}
	env := strings.Join(call(t, req).Env, "\n")
	has(t, env, "CLAUDE_CODE_OAUTH_TOKEN=token", "EXTRA=1", "CLAUDE_CONFIG_DIR="+req.ConfigDir+"/roles/builder\n")
	lacks(t, env, "stray", "outranking", "ungranted")
	lacks(t, strings.Join(runner.Login(req.Claude, req.ConfigDir).Env, "\n"), "stray")
}

func TestDryRunCallsNoModel(t *testing.T) {
	t.Setenv(world.DryRunVar, "1")
	req := request(t)
	_, err := runner.New(req).Call()
	for _, err := range []error{err, runner.Login(req.Claude, req.ConfigDir).Run()} {
		if !errors.Is(err, world.ErrDryRun) {
			t.Errorf("got %v", err)
		}
	}
}

func misconfigured(t *testing.T, err error, words ...string) {
	t.Helper()
	if fault.Code(err) != fault.ExitConfig {
		t.Fatalf("got %v, want a configuration error", err)
	}
	has(t, err.Error(), words...)
}

func TestMissingClient(t *testing.T) {
	req := request(t)
	req.Claude.Bin = filepath.Join(req.Temp, "claude")
	_, err := runner.New(req).Call()
	for _, err := range []error{err, runner.LoggedIn(req.Claude, req.ConfigDir, nil), runner.Login(req.Claude, req.ConfigDir).Run()} {
		misconfigured(t, err, req.Claude.Bin, "npm install", "crew.toml")
	}
}

func TestLoggedIn(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"in":     "#!/bin/sh\ntest \"$* $CLAUDE_SECURESTORAGE_CONFIG_DIR\" = 'auth status config/login'",
		"out":    "#!/bin/sh\necho '{\"loggedIn\": false}'; exit 1",
		"broken": "#!/bin/sh\necho 'no node here' >&2; exit 127",
	})
	check := func(bin string, s home.Secrets) error {
		return runner.LoggedIn(home.Claude{Bin: filepath.Join(dir, bin)}, "config", s)
	}
	must(t, check("in", nil))
	must(t, check("broken", home.Secrets{"ANTHROPIC_API_KEY": "made-up-key"}))
	misconfigured(t, check("out", home.Secrets{"OTHER": "x"}), "no login", "crew login", "secrets.env")
	misconfigured(t, check("broken", nil), "no node here")
}

func TestInstructionsFollowImportsOnce(t *testing.T) {
	req := request(t)
	writeFiles(t, req.Dir, map[string]string{
		"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "RULES, and see @docs/style.md.\n```\n@code.md\n```\n",
		"docs/style.md": "STYLE @../CLAUDE.md @more.md @nobody", "docs/more.md": "MORE", "code.md": "FENCED",
	})
	text := systemPrompt(t, req)
	for word, want := range map[string]int{req.Charter: 1, "RULES": 1, "STYLE": 1, "MORE": 1, "FENCED": 0} {
		if strings.Count(text, word) != want {
			t.Errorf("want %s %d times in %q", word, want, text)
		}
	}
	req.Schema = "{}"
	if text = systemPrompt(t, req); text != req.Charter {
		t.Errorf("with a schema: %q", text)
	}
}

func TestInstructionsStayInsideAndBounded(t *testing.T) {
	req := request(t)
	above := req.Dir
	req.Dir = filepath.Join(above, "checkout")
	writeFiles(t, above, map[string]string{
		"CLAUDE.md":          "OUTSIDE",
		"checkout/AGENTS.md": "@../CLAUDE.md @" + above + "/CLAUDE.md @pipe @long.md",
		"checkout/long.md":   strings.Repeat("long ", 100_000),
	})
	must(t, os.Symlink("../CLAUDE.md", filepath.Join(req.Dir, "CLAUDE.md")))
	must(t, syscall.Mkfifo(filepath.Join(req.Dir, "pipe"), 0o600))
	text := systemPrompt(t, req)
	lacks(t, text, "OUTSIDE")
	has(t, text, "The rest is in long.md")
	if len(text) > 26_000 {
		t.Errorf("the system prompt has %d bytes", len(text))
	}
}

func TestInstructionsAsWindowsSavesThem(t *testing.T) {
	req := request(t)
	writeFiles(t, req.Dir, map[string]string{"CLAUDE.md": "\ufeff@wide.md\r\n", "wide.md": "\xff\xfeW\x00I\x00D\x00E\x00"})
	text := systemPrompt(t, req)
	has(t, text, "WIDE")
	lacks(t, text, "Cut short")
}
