package home

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Chief is the role that the owner talks to. It only delegates, and has a slot of its own.
const Chief = "chief"

// ChiefSettings is the [chief] table.
type ChiefSettings struct {
	// Name is what the owner calls the chief.
	Name string `toml:"name"`
	// Budget is the part of budget.day, in dollars, that other roles leave for the chief.
	Budget float64 `toml:"budget"`
}

// KeptForChief is what other roles may not spend of the day's cap: at most a fifth of it.
func (c *Crew) KeptForChief() float64 {
	if _, ok := c.Roles[Chief]; !ok {
		return 0
	}
	return min(c.Chief.Budget, c.Budget.Day/5)
}

// An MCP is a server that roles can name: a command, or a URL.
type MCP struct {
	Command []string          `toml:"command"`
	URL     string            `toml:"url"`
	Env     map[string]string `toml:"env"`
	// Secrets are names from secrets.env for a command's environment. Token is the name of a URL's bearer token.
	Secrets []string `toml:"secrets"`
	Token   string   `toml:"token"`
}

func (s Settings) mcpProblem() string {
	for _, name := range slices.Sorted(maps.Keys(s.MCP)) {
		if m := s.MCP[name]; !ValidName(name) || (len(m.Command) == 0) == (m.URL == "") {
			return fmt.Sprintf("[mcp.%s] needs a name of letters, digits, - and _, and either command or url", name)
		}
	}
	return ""
}

// Contends returns a resource that two roles cannot use at once, or "".
func (r Role) Contends(other Role) string {
	claims := func(a, b Role) string {
		i := slices.IndexFunc(a.Exclusive, func(name string) bool { return slices.Contains(b.Exclusive, name) || slices.Contains(b.MCP, name) })
		if i < 0 {
			return ""
		}
		return a.Exclusive[i]
	}
	return cmp.Or(claims(r, other), claims(other, r))
}
