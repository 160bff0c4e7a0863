package home

import (
	"errors"
	"io/fs"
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
	secrets, number := Secrets{}, 0
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := assignment(line)
		if !ok { // the message must not quote the line
			return nil, fault.Config("%s:%d: not of the form NAME=value; correct that line, in UTF-8, with matching straight quotes around a value that has any",
				h.SecretsFile(), number)
		}
		secrets[name] = value
	}
	return secrets, nil
}

// assignment reads NAME=value. The dotenv libraries will not do, since each changes some secrets
// without a word: by expanding $ or \, or by cutting at a # within the value.
func assignment(line string) (name, value string, ok bool) {
	name, rest, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(rest)
	ok = ok && ValidName("a"+name) && name != "" && strings.TrimLeft(value, "“”„‘’") == value && !strings.ContainsAny(value, "\x00\uFFFD")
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
