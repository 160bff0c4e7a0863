//go:build real

package packaging

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

// tabs pairs what is typed before a tab with the line after it.
var tabs = [][2]string{
	{"crew pau", "crew pause"},
	{"crew --vers", "crew --version"},
	{"crew run goal --un", "crew run goal --until"},
	{"crew run --no-w", "crew run --no-wait"},
	{"crew-board unb", "crew-board unblock"},
	{"crew-board list --role builder --ta", "crew-board list --role builder --table"},
	{"crew ledg", "crew ledger"},
	{"crew ledger tail --fol", "crew ledger tail --follow"},
	{"crew dispatch --exp", "crew dispatch --explain"},
	{"crew-watchdog --ch", "crew-watchdog --check"},
	{"crew-board import pla", "crew-board import plan.jsonl"},
	{"crew board done --attach pla", "crew board done --attach plan.jsonl"},
	// Nothing is offered where it does not belong.
	{"crew-board add --role pla", "crew-board add --role pla"},
	{"crew-board show unb", "crew-board show unb"},
	{"crew status --no-w", "crew status --no-w"},
}

// completes presses tab in each shell, on a terminal. Bash and fish find the scripts by themselves.
func completes(t *testing.T, c *crewtest.Crew, zshDir string) {
	c.Write(filepath.Join(c.Dir, "plan.jsonl"), "")
	// Without these folders, fish makes completions of its own from the man pages, in the background.
	c.Do("mkdir", "-p", "user/.local/share/fish/generated_completions", "user/.cache/fish/generated_completions")
	for shell, setup := range map[string]string{
		"bash --norc": ". /usr/share/bash-completion/bash_completion",
		"zsh -f":      fmt.Sprintf("bindkey -e; fpath+=(%q); autoload -U compinit; compinit -u -D", filepath.Join(c.Bin, "..", zshDir)),
		"fish":        "",
	} {
		keys, want := setup+"\n", ""
		for _, tab := range tabs { // Ctrl-A and Ctrl-E go to the ends of the line
			keys, want = keys+tab[0]+"\t\x01echo \x05 >>lines\n", want+tab[1]+"\n"
		}
		lines := filepath.Join(c.Dir, "lines")
		c.Write(lines, "")
		screen := c.Feed(keys+"exit\n", "env", "TERM=dumb", "timeout", "60", "script", "--quiet", "--command", shell, os.DevNull)
		if got := c.Do("cat", lines); got != strings.TrimSpace(want) {
			t.Errorf("%s completed to:\n%s\nand showed:\n%s", shell, got, screen)
		}
	}
}
