package home

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shipper is the role whose finished tasks are releases.
const Shipper = "shipper"

// Shipping is a project's keys for deploying. All but Deploy also apply to `crew run --deploy`.
type Shipping struct {
	Deploy   string `toml:"deploy"`
	Health   string `toml:"health"`
	Rollback string `toml:"rollback"`
	// DeployTimeout bounds the deploy, and the rollback. HealthTimeout is how long the check is tried for.
	DeployTimeout Duration `toml:"deploy_timeout"`
	HealthTimeout Duration `toml:"health_timeout"`
	// DeploySecrets and DeployWritable are given to those three commands, and the secrets to nothing else.
	DeploySecrets  []string `toml:"deploy_secrets"`
	DeployWritable []string `toml:"deploy_writable"`
	// DeployUnconfined is for commands that need what the sandbox denies, such as ~/.ssh or Docker's socket.
	DeployUnconfined bool `toml:"deploy_unconfined"`
}

func (p Project) shippingProblem() string {
	if p.Deploy != "" && strings.TrimSpace(p.Deploy) == "" {
		return "has a blank deploy; give the command, or remove the key"
	}
	for _, name := range p.DeploySecrets {
		if slices.Contains(Credentials, name) || name == CodexKey {
			return "has " + name + " in deploy_secrets, which is the model client's login; give the deploy a secret of another name"
		}
	}
	return ""
}

// Leak refuses to give the crew's own tokens, or any deploy's secret, to something that a model drives or can change.
func (s Settings) Leak(secrets ...string) string {
	for _, name := range []string{GitHubToken, "TELEGRAM_BOT_TOKEN"} {
		if slices.Contains(secrets, name) {
			return name + " is the crew's own, and must never reach a model; use a token of another name, with fewer rights"
		}
	}
	for _, project := range slices.Sorted(maps.Keys(s.Projects)) {
		for _, name := range s.Projects[project].DeploySecrets {
			if slices.Contains(secrets, name) {
				return fmt.Sprintf("%s is in deploy_secrets of [projects.%s], and must never reach a model; use a secret of another name, with fewer rights", name, project)
			}
		}
	}
	return ""
}

// deployProblem looks at the gates, which run code that no one has reviewed yet, and at the MCP servers.
func (s Settings) deployProblem() string {
	for _, name := range slices.Sorted(maps.Keys(s.Projects)) {
		if leak := s.Leak(s.Projects[name].Secrets...); leak != "" {
			return "secrets of [projects." + name + "]: " + leak
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.MCP)) {
		if leak := s.Leak(append([]string{s.MCP[name].Token}, s.MCP[name].Secrets...)...); leak != "" {
			return "[mcp." + name + "]: " + leak
		}
	}
	return ""
}
