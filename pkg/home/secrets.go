package home

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/hashicorp/go-envparse"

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
	values, err := envparse.Parse(strings.NewReader(text))
	if bad, ok := errors.AsType[*envparse.ParseError](err); ok { // its own message may quote the secret
		return nil, fault.Config("%s:%d: not of the form NAME=value; correct that line, with 'single quotes' around an odd value",
			h.SecretsFile(), bad.Line)
	}
	return values, err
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
