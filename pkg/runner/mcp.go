package runner

import (
	"encoding/json"
	"maps"
	"slices"
)

// A server is an entry of Claude Code's --mcp-config.
type server struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// serverFlags gives Claude Code the role's MCP servers, in a file because they may hold secrets.
func (c *claude) serverFlags() ([]string, error) {
	if len(c.req.servers()) == 0 {
		return nil, nil
	}
	var config struct {
		Servers map[string]server `json:"mcpServers"`
	}
	config.Servers = map[string]server{}
	for _, name := range c.req.servers() {
		m, s := c.req.Servers[name], server{Type: "http", Env: map[string]string{}}
		s.URL = m.URL
		if m.URL == "" {
			s.Type, s.Command, s.Args = "stdio", m.Command[0], m.Command[1:]
			if c.req.Cache != "" {
				s.Env[CacheVar] = c.req.Cache
			}
			maps.Copy(s.Env, m.Env)
			for _, secret := range m.Secrets {
				s.Env[secret] = c.req.Secrets[secret]
			}
		} else if m.Token != "" {
			s.Headers = map[string]string{"Authorization": "Bearer " + c.req.Secrets[m.Token]}
		}
		if _, err := c.req.Secrets.Grant("[mcp."+name+"]", m.Needs()); err != nil {
			return nil, err
		}
		config.Servers[name] = s
	}
	text, _ := json.Marshal(config) // strings always marshal
	path, err := c.req.tempFile("mcp-*.json", string(text))
	return []string{"--mcp-config", path}, err
}

// serverSettings gives Codex the role's MCP servers. Their secrets go by name, since arguments are public.
func (c *codex) serverSettings() (settings, secrets []string) {
	for _, name := range c.req.servers() {
		m := c.req.Servers[name]
		secrets = append(secrets, m.Needs()...)
		set := func(key string, value any) { settings = append(settings, "mcp_servers."+name+"."+key+"="+toml(value)) }
		set("required", true)                         // or a slow one would be left out in silence
		set("default_tools_approval_mode", "approve") // the owner did, by giving the role the server
		if m.URL != "" {
			set("url", m.URL)
			if m.Token != "" {
				set("bearer_token_env_var", m.Token)
			}
			continue
		}
		set("command", m.Command[0])
		set("args", m.Command[1:])
		set("env_vars", append([]string{}, m.Secrets...))
		for _, key := range slices.Sorted(maps.Keys(m.Env)) {
			set("env."+key, m.Env[key])
		}
	}
	return settings, secrets
}
