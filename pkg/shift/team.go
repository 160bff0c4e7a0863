package shift

import (
	"cmp"
	"fmt"
	"os"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/sandbox"
)

// checkTeam refuses to start a night in which a role could not run.
func checkTeam(c *home.Crew, mayAsk bool) error {
	if _, ok := c.Roles[c.Planner]; !ok {
		return fault.Config("%s: goals go to %q, which is not a role; run `crew init` to put it back, or set planner", c.SettingsFile(), c.Planner)
	}
	if err := sandbox.Available(); err != nil && c.Confine {
		return err
	}
	secrets, err := c.Secrets()
	if err != nil {
		return err
	}
	uses := map[string]bool{}
	for _, role := range c.Roles {
		uses[role.Runner] = true
	}
	if uses[home.RunnerCodex] {
		_, missing := runner.CodexInstalled(c.CodexBin())
		if err := cmp.Or(missing, runner.CodexLoggedIn(c.CodexDir(), secrets)); err != nil {
			return err
		}
	}
	if !uses[home.RunnerClaude] {
		return nil
	}
	if _, err := runner.Installed(c.Claude); err != nil {
		return err
	}
	if err = runner.LoggedIn(c.Claude, c.ClaudeDir(), secrets); err == nil || !mayAsk {
		return err
	}
	fmt.Fprintln(os.Stderr, "The crew has a Claude login of its own, apart from yours. Log in once:")
	return Login(c.Home, c.Claude)
}

// Login has the client log in to the crew's own configuration folder.
func Login(h home.Home, c home.Claude) error {
	if _, err := runner.Installed(c); err != nil {
		return err
	}
	if err := os.MkdirAll(h.ClaudeDir(), 0o700); err != nil {
		return err
	}
	cmd := runner.Login(c, h.ClaudeDir())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("log in: %w; try `crew login` again, or put a token in %s", err, h.SecretsFile())
	}
	return runner.LoggedIn(c, h.ClaudeDir(), nil)
}
