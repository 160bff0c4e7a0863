// Package shift is what the front door does: make a home, take on a project and a goal, and work
// in the foreground until only a person can move anything.
package shift

import (
	_ "embed" // for the first crew.toml
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"nightcrew/agents"
	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
)

//go:embed crew.toml
var settingsTemplate []byte

const secretsTemplate = `# NAME=value, one a line. A run gets only the names that its role or project lists.
# In place of "crew login", set one of these:
# CLAUDE_CODE_OAUTH_TOKEN=    # from "claude setup-token", for a subscription
# ANTHROPIC_API_KEY=
`

// Init makes whatever the home lacks, and overwrites nothing.
func Init(h home.Home) error {
	for _, dir := range []string{"agents", "files", "loops", "memory", "runs", "work"} {
		if err := os.MkdirAll(h.Path(dir), 0o700); err != nil {
			return err
		}
	}
	err := fs.WalkDir(agents.Roles, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := agents.Roles.ReadFile(path)
		return errors.Join(err, create(h.Path("agents", path), text))
	})
	for _, name := range append(h.RoleNames(), home.Owner) {
		err = errors.Join(err, mail.Box(h.Mailbox(h.Recipient(name))).Init())
	}
	if err := errors.Join(err, create(h.SecretsFile(), []byte(secretsTemplate))); err != nil {
		return err
	}
	b, err := board.Open(h)
	if err != nil {
		return err
	}
	b.Close()
	ledger, err := os.OpenFile(h.LedgerFile(), os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(ledger.Close(), create(h.SettingsFile(), settingsTemplate), h.Wake()) // crew.toml makes it a home
}

func create(path string, text []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.Write(path, text, 0o600)
}
