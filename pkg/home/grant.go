package home

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
)

// A Grant is a role's rights. Those that the owner approves later are kept in grants.toml beside
// agent.toml, so that code never rewrites a file that a person wrote.
type Grant struct {
	// Tools are the client's tools, each whole ("Bash") or with a rule ("Bash(crew-board *)").
	Tools    []string `toml:"tools,omitempty"`
	Owns     []string `toml:"owns,omitempty"`
	Writable []string `toml:"writable,omitempty"`
	Secrets  []string `toml:"secrets,omitempty"`
	MCP      []string `toml:"mcp,omitempty"`
}

func (h Home) grantsFile(role string) string { return h.Path("agents", role, "grants.toml") }

func (h Home) grants(role string) (g Grant, err error) {
	if err = DecodeFile(h.grantsFile(role), &g); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return g, err
}

func union(a, b []string) []string {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

func (g Grant) plus(h Grant) Grant {
	return Grant{union(g.Tools, h.Tools), union(g.Owns, h.Owns), union(g.Writable, h.Writable), union(g.Secrets, h.Secrets), union(g.MCP, h.MCP)}
}

// CheckGrant refuses a grant that would leave the crew's settings broken.
func (c *Crew) CheckGrant(role string, g Grant) error {
	r, err := c.Role(role)
	if err != nil {
		return err
	}
	r.Grant = r.plus(g)
	if problem := r.problem() + c.roleProblem(r); problem != "" {
		return fault.Usage("cannot grant that to %s: %s", role, problem)
	}
	return nil
}

// AddGrant adds to a role's rights. It may be repeated.
func (h Home) AddGrant(role string, g Grant) error {
	old, err := h.grants(role)
	if err != nil {
		return err
	}
	text, err := toml.Marshal(old.plus(g))
	if err != nil {
		return err
	}
	return durable.Write(h.grantsFile(role), append([]byte("# Rights that the owner approved, on top of agent.toml. Delete one to take it back.\n"), text...), 0o600)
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

// Needs names the secrets that the server is given.
func (m MCP) Needs() []string {
	switch {
	case m.URL == "":
		return m.Secrets
	case m.Token != "":
		return []string{m.Token}
	}
	return nil
}

func (m MCP) problem(name string) string {
	if !ValidName(name) || (len(m.Command) == 0) == (m.URL == "") {
		return "needs a name of letters, digits, - and _, and either command or url"
	}
	return ""
}
