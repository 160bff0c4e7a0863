package runner

import (
	"encoding/json"
	"maps"
)

// A server is an entry of the client's --mcp-config.
type server struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (c *claude) servers() []string {
	if c.req.Schema != "" {
		return nil
	}
	return c.req.Role.MCP
}

// serverFlags gives the client the role's MCP servers, in a file because they may hold secrets.
func (c *claude) serverFlags() ([]string, error) {
	if len(c.servers()) == 0 {
		return nil, nil
	}
	var config struct {
		Servers map[string]server `json:"mcpServers"`
	}
	config.Servers = map[string]server{}
	for _, name := range c.servers() {
		m, s := c.req.Servers[name], server{Type: "http", Env: map[string]string{}}
		needs := m.Secrets
		if s.URL = m.URL; m.URL == "" {
			s.Type, s.Command, s.Args = "stdio", m.Command[0], m.Command[1:]
			if c.req.Cache != "" {
				s.Env[CacheVar] = c.req.Cache
			}
			maps.Copy(s.Env, m.Env)
			for _, secret := range m.Secrets {
				s.Env[secret] = c.req.Secrets[secret]
			}
		} else if m.Token != "" {
			needs, s.Headers = []string{m.Token}, map[string]string{"Authorization": "Bearer " + c.req.Secrets[m.Token]}
		}
		if _, err := c.req.Secrets.Grant("[mcp."+name+"]", needs); err != nil {
			return nil, err
		}
		config.Servers[name] = s
	}
	text, _ := json.Marshal(config) // strings always marshal
	path, err := c.req.tempFile("mcp-*.json", string(text))
	return []string{"--mcp-config", path}, err
}
