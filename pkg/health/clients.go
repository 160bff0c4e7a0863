package health

import (
	"context"
	"maps"
	"slices"

	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
)

// The versions of the clients that the tests run, which the Makefile pins.
const (
	testedClaude = "2.1.358"
	testedCodex  = "0.177.4"
)

// A client is the program behind a runner. Its findings' keys start with prefix.
type client struct {
	runner, prefix, name, npmPackage, tested, bin string
	env                                           []string
	loggedIn                                      func() error
}

// checkClient checks each client that a role uses. It calls no model, so a login that was revoked passes.
func (e *exam) checkClient(ctx context.Context) {
	roles := slices.Collect(maps.Values(e.crew.Roles))
	for _, c := range []client{{
		runner: home.RunnerClaude, name: "Claude Code", npmPackage: "@anthropic-ai/claude-code", tested: testedClaude,
		bin: e.crew.Claude.Bin, env: []string{"CLAUDE_CONFIG_DIR=" + e.Home.ClaudeDir(), "DISABLE_AUTOUPDATER=1"},
		loggedIn: func() error { return runner.LoggedIn(e.crew.Claude, e.Home.ClaudeDir(), e.secrets) },
	}, {
		runner: home.RunnerCodex, prefix: "codex.", name: "Codex", npmPackage: "@openai/codex", tested: testedCodex,
		bin: e.crew.CodexBin(), env: []string{"CODEX_HOME=" + e.Home.CodexDir()},
		loggedIn: func() error { return runner.CodexLoggedIn(e.Home.CodexDir(), e.secrets) },
	}} {
		if slices.ContainsFunc(roles, func(r home.Role) bool { return r.Runner == c.runner }) {
			e.examine(ctx, c)
		}
	}
}

func (e *exam) examine(ctx context.Context, c client) {
	install := "run `npm install -g " + c.npmPackage + "`"
	if !e.checkProgram(c.prefix+"client", "the "+c.name+" client", c.bin) {
		e.Report[len(e.Report)-1].Fix += "; to get the client, " + install
		return
	}
	has, err := version(ctx, c.bin, c.env...)
	if err != nil {
		e.add(Open, finding(c.prefix+"client", install, "%v", err))
		return
	}
	if older(has, c.tested) {
		e.add(Note, finding(c.prefix+"client.version", install, "%s %s is older than %s, with which Nightcrew is tested", c.name, has, c.tested))
	}
	if err := c.loggedIn(); err != nil {
		e.add(Open, explained(c.prefix+"login", err))
	}
}
