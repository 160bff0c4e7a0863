//go:build real

package sandbox

import (
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
)

func TestTheClientWorksInside(t *testing.T) {
	bothEnds(t, func(w *world) {
		model := standin.Start(w.T, func(r standin.Request) standin.Reply {
			return standin.Steps(r,
				standin.Bash("echo a >made"),
				standin.Write(w.work+"/written", "a"),
				standin.Bash("cat ~/.ssh/key; echo a >~/made"),
				standin.Write(w.user+"/written", "a"))
		})
		config := w.crew + "/claude"
		w.put(config+"/settings.json", "{}")
		w.put(w.user+"/.claude.json", "{}")
		w.put(w.user+"/.claude/settings.json", "{}")
		w.Write = append(w.Write, config)
		w.env = append(w.env, "CLAUDE_CONFIG_DIR="+config, "CLAUDE_CODE_TMPDIR="+w.tmp, "ANTHROPIC_API_KEY=made-up")
		for name, value := range model.Env() {
			w.env = append(w.env, name+"="+value)
		}
		client := crewtest.Claude(w)
		if out, status := w.run(w.inside(client, "--version")); status != 0 || !strings.Contains(out, "Claude Code") {
			w.Fatalf("--version: status %d: %s", status, out)
		}
		out, status := w.run(w.inside(client, "-p", "work", "--permission-mode", "dontAsk", "--allowedTools", "Bash,Write"))
		if status != 0 {
			w.Fatalf("status %d: %s", status, out)
		}
		for _, name := range []string{"/made", "/written"} {
			if missing(w.work+name) || !missing(w.user+name) {
				w.Errorf("%s is missing from the checkout, or exists outside it", name)
			}
		}
		refusals := 0
		for _, r := range model.Requests() {
			if r.Failed && strings.Contains(strings.ToLower(r.Result), "permission denied") {
				refusals++
			}
		}
		if refusals != 2 {
			w.Errorf("the model heard of %d refusals, want 2", refusals)
		}
	})
}
