package run

import (
	"os"
	"path/filepath"
	"slices"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/relay"
	"nightcrew/pkg/runner"
)

// A seat is a role's place in a cell, ready for its client to be called.
type seat struct {
	cell    Cell
	request runner.Request
}

// seat checks all that the run's role needs, and adds it to the cell.
func (w *Wrapper) seat(cell Cell) (seat, error) {
	c := w.Crew
	role, ok := c.Roles[w.Run.Role]
	if !ok {
		return seat{}, fault.Config("the role %s was removed; put it back, or give its tasks to another", w.Run.Role)
	}
	charter, _, err := c.Charter(role.Name)
	if err != nil {
		return seat{}, err
	}
	env, err := w.Secrets.Grant(c.Path("agents", role.Name, "agent.toml"), role.Secrets)
	if err != nil {
		return seat{}, err
	}
	env = append(env, home.Variables(role.Env)...)
	files := c.Path("files", role.Name)
	cell.policy.Read = append(slices.Clone(cell.policy.Read), c.Path("agents", role.Name))
	codex := home.Codex{Bin: c.CodexBin(), URL: c.Codex.URL}
	var client, configDir string
	switch role.Runner {
	case home.RunnerClaude:
		client, err = runner.Installed(c.Claude)
		configDir = c.ClaudeDir()
	case home.RunnerCodex:
		client, err = runner.CodexInstalled(codex.Bin)
		configDir = c.CodexDir()
	}
	if err != nil {
		return seat{}, err
	}
	if client != "" {
		cell.policy.Read = append(cell.policy.Read, clientFiles(client)...)
	}
	if err := os.MkdirAll(files, 0o700); err != nil {
		return seat{}, err
	}
	cell = cell.with(append(env, relay.DirVar+"="+w.temp), append([]string{files}, role.Writable...))
	return seat{cell, runner.Request{
		Role: role, Claude: c.Claude, Codex: codex, Servers: c.MCP, Secrets: w.Secrets, ConfigDir: configDir, Dir: cell.Dir, Temp: w.temp,
		Cache: cell.getenv(runner.CacheVar), Charter: charter, Session: w.Run.Session, BudgetUSD: w.Run.Reserve,
	}}, nil
}

// clientFiles is the client itself, which one of its installers puts below the hidden ~/.claude.
func clientFiles(client string) []string {
	if dir := filepath.Dir(client); filepath.Base(dir) == "local" {
		return []string{dir}
	}
	return []string{client}
}
