package test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/agents"
	"nightcrew/pkg/crewtest"
)

// TestCharterCommands runs each shell block of each charter inside a run of that role, on a board
// that has the tasks that the examples name.
func TestCharterCommands(t *testing.T) {
	t.Parallel()
	charters, _ := fs.Glob(agents.Roles, "*/SYSTEM.md")
	if len(charters) < 6 {
		t.Fatalf("found only %v", charters)
	}
	for _, file := range charters {
		role := path.Dir(file)
		text, _ := fs.ReadFile(agents.Roles, file)
		var blocks []string
		for _, rest := range strings.Split(string(text), "```sh\n")[1:] {
			block, _, _ := strings.Cut(rest, "```")
			blocks = append(blocks, block)
		}
		if len(blocks) == 0 && role != "conductor" {
			t.Errorf("%s shows no command", file)
		}
		if len(blocks) == 0 {
			continue
		}
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := crewtest.New(t)
			c.Do("crew", "init")
			c.Configure()
			c.Project("", "judge")
			c.Feed(`{"id":11,"title":"a","role":"owner"}
				{"id":12,"title":"b","role":"owner","status":"blocked"}
				{"id":13,"title":"c","role":"owner"}`, "crew-board", "import")
			script := "exec >\"$OUT/log\" 2>&1\nset -ex\n"
			for i, block := range blocks {
				script += fmt.Sprintf("echo %d >findings.md\n%s", i, block)
			}
			c.Role("builder", "echo x >x; crew-board done", `owns = ["**"]`)
			c.Role(role, script+`touch "$OUT/finished"`, `owns = ["**"]`)
			if role == "judge" {
				c.Do("agent-wrap", "--task", c.Do("crew-board", "add", "work", "--role", "builder"))
				c.Do("crew-land", "--task", "14")
			} else {
				c.Do("crew-board", "add", "work", "--role", role)
			}
			_ = c.Command("agent-wrap", "--task", "14").Run() // the log says more
			if _, err := os.Stat(filepath.Join(c.Out, "finished")); err != nil {
				log, _ := os.ReadFile(filepath.Join(c.Out, "log"))
				t.Errorf("a command failed:\n%s", log)
			}
		})
	}
}
