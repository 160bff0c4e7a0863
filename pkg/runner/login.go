package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

const loginHint = "run `crew login`, or put CLAUDE_CODE_OAUTH_TOKEN or ANTHROPIC_API_KEY in secrets.env"

// statusTimeout is generous: the client answers in a tenth of a second unless it hangs.
const statusTimeout = 30 * time.Second

// Installed returns the absolute path of the Claude Code client.
func Installed(c home.Claude) (string, error) {
	return installed(c.Bin, "Claude Code", "@anthropic-ai/claude-code", "claude")
}

func installed(bin, name, npmPackage, table string) (path string, err error) {
	if path, err = exec.LookPath(bin); err != nil {
		return "", fault.Config("find the %s client %q: %w; install it with `npm install -g %s`, or set bin under [%s] in crew.toml",
			name, bin, errors.Unwrap(err), npmPackage, table)
	}
	return filepath.Abs(path)
}

// LoggedIn reports whether the crew has a login. It calls no model, so a revoked one passes.
func LoggedIn(c home.Claude, configDir string, s home.Secrets) error {
	if credential(s) != "" {
		return nil
	}
	if _, err := Installed(c); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := auth(ctx, c, configDir, "status")
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	switch {
	case err == nil:
		return nil
	case json.Valid(out):
		return fault.Config("%s holds no login for Claude Code; %s", configDir, loginHint)
	}
	return fault.Config("check the login with `%s auth status`: %s; mend the client, or %s",
		c.Bin, explain(err.Error(), lastLine(stderr.String())), loginHint)
}

// Login is the interactive login that all roles share. The caller gives it
// a terminal. A missing client or a dry run is reported when it is started.
func Login(c home.Claude, configDir string) *exec.Cmd {
	cmd := auth(context.Background(), c, configDir, "login")
	_, missing := Installed(c)
	cmd.Err = cmp.Or(missing, world.Outbound("log in"))
	return cmd
}

// auth passes on what a terminal, a browser, a keychain and a proxy need, and no key of the owner's.
// It is not confined, so its settings lie where no run can write. Each verb has a folder of its own,
// so that status, like a run, sees only what login has shared.
func auth(ctx context.Context, c home.Claude, configDir, verb string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Bin, "auth", verb)
	cmd.Dir = "/" // no project, and so no project's settings
	cmd.Env = append(world.Inherit("PATH", "HOME", "USER", "TMPDIR", "LANG", "TERM", "BROWSER", "DISPLAY", "WAYLAND_DISPLAY",
		"XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy",
		"NODE_EXTRA_CA_CERTS"), clientEnv(c, filepath.Join(configDir, "auth", verb))...)
	cmd.Env = append(cmd.Env, loginVar(configDir))
	return cmd
}

// clientEnv comes after any default, so that claude.env overrides all but the folder.
func clientEnv(c home.Claude, configDir string) []string {
	return slices.Concat([]string{"DISABLE_AUTOUPDATER=1"}, home.Variables(c.Env), []string{"CLAUDE_CONFIG_DIR=" + configDir})
}

// credential names the one secret that logs the client in, if any. Given several, the client
// would silently bill an API key in place of a subscription.
func credential(s home.Secrets) string {
	for _, name := range home.Credentials {
		if s[name] != "" {
			return name
		}
	}
	return ""
}

// CodexInstalled returns the absolute path of the Codex client.
func CodexInstalled(bin string) (string, error) {
	return installed(bin, "Codex", "@openai/codex", "codex")
}

// CodexLoggedIn reports whether the crew has a login for Codex. A revoked one passes.
func CodexLoggedIn(configDir string, s home.Secrets) error {
	if s[home.CodexKey] != "" {
		return nil
	}
	for _, dir := range []string{".", loginDir} { // in this order, since a run may be moving it just now
		if _, err := os.Stat(filepath.Join(configDir, dir, codexLogin)); err == nil {
			return nil
		}
	}
	return fault.Config("the crew has no login for Codex; %s", codexLoginHint(configDir))
}

func codexLoginHint(configDir string) string {
	dir := git.Quote(configDir)
	return fmt.Sprintf("put %s in secrets.env, or run `mkdir -p %s && CODEX_HOME=%[2]s codex login`", home.CodexKey, dir)
}
