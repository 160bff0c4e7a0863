package home

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"nightcrew/pkg/fault"
)

// Credentials are the names in secrets.env that log the Claude Code client in.
var Credentials = []string{"CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}

// Secrets is secrets.env. Values are taken as written: nothing in them is expanded.
type Secrets map[string]string

// Secrets reads secrets.env, which need not exist.
func (h Home) Secrets() (Secrets, error) {
	text, err := ReadFile(h.SecretsFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Config("%w", err)
	}
	secrets := Secrets{}
	for i, line := range secretLines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := assignment(line)
		if !ok { // the message must not quote the line
			return nil, fault.Config("%s:%d: not of the form NAME=value; correct that line, in UTF-8, with matching straight quotes around a value that has any",
				h.SecretsFile(), i+1)
		}
		secrets[name] = value
	}
	return secrets, nil
}

// SetSecret replaces a name's line in secrets.env, and keeps all others. The value must need no quotes.
func (h Home) SetSecret(name, value string) error {
	text, err := ReadFile(h.SecretsFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := slices.DeleteFunc(secretLines(strings.TrimRight(text, "\r\n")), func(line string) bool {
		has, _, _ := assignment(strings.TrimSpace(line))
		return has == name
	})
	return WriteFile(h.SecretsFile(), strings.Join(append(lines, name+"="+value+"\n"), "\n"))
}

func secretLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
}

// assignment reads NAME=value. The dotenv libraries will not do, since each changes some secrets
// without a word: by expanding $ or \, or by cutting at a # within the value.
func assignment(line string) (name, value string, ok bool) {
	name, rest, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(rest)
	ok = ok && name != "" && isWord(name, "") && strings.TrimLeft(value, "“”„‘’") == value && !strings.ContainsAny(value, "\x00\uFFFD")
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		value, after, closed := strings.Cut(value[1:], value[:1])
		after = strings.TrimSpace(after)
		return name, value, ok && closed && (after == "" || after[0] == '#')
	}
	for _, comment := range []string{" #", "\t#"} {
		rest, _, _ = strings.Cut(rest, comment)
	}
	return name, strings.TrimSpace(rest), ok
}

// Grant returns NAME=value for each of the names. to says who asked, for the error.
func (s Secrets) Grant(to string, names []string) (env []string, err error) {
	for _, name := range names {
		if s[name] == "" {
			return nil, fault.Config("%s is given the secret %s, which secrets.env does not set; add it there", to, name)
		}
		env = append(env, name+"="+s[name])
	}
	return env, nil
}

// Leak refuses to give the crew's own tokens, or any deploy's secret, to something that a model drives or can change.
func (s Settings) Leak(secrets ...string) string {
	for _, name := range []string{GitHubToken, ChatToken} {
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

// leakProblem applies Leak to the gates, which run code that no one has reviewed yet, and to the MCP servers.
func (s Settings) leakProblem() string {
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
