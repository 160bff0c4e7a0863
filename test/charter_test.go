package test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	specialists, _ := fs.Glob(agents.Specialists, "*/*/SYSTEM.md")
	if len(charters) < 6 || len(specialists) < 6 {
		t.Fatalf("found only %v and %v", charters, specialists)
	}
	for _, file := range append(charters, specialists...) {
		role := path.Base(path.Dir(file))
		text, _ := os.ReadFile(filepath.Join(crewtest.Root(), "agents", file))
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
			if slices.Contains(specialists, file) {
				c.Do("crew", "hire", role)
				c.Do("crew", "status") // reads its agent.toml
			}
			c.Feed(`{"id":11,"title":"a","role":"owner"}
				{"id":12,"title":"b","role":"scout","status":"blocked"}
				{"id":13,"title":"c","role":"owner"}`, "crew-board", "import")
			script := "exec >\"$OUT/log\" 2>&1\nset -ex\n"
			for i, block := range blocks {
				script += fmt.Sprintf("echo %d >findings.md\n%s", i, block)
			}
			c.Role("builder", "echo x >x; crew-board done", `owns = ["**"]`)
			c.Role(role, script+`touch "$OUT/finished"`, `owns = ["**"]`)
			run := c.Command("agent-wrap", "--task", "14")
			switch role {
			case "judge":
				c.Do("agent-wrap", "--task", c.Do("crew-board", "add", "work", "--role", "builder"))
				c.Do("crew-land", "--task", "14")
			case "chief":
				run = c.Command("crew", "tell", "hello")
				c.Role("scout", "await never")
			case "sage": // it has a proposal to judge
				c.Role("oracle", "crew-charter propose builder --new Test. --evidence seen; crew-board done")
				c.Do("crew-board", "add", "work", "--role", role)
				c.Do("agent-wrap", "--task", c.Do("crew-board", "add", "look", "--role", "oracle"))
			default:
				c.Do("crew-board", "add", "work", "--role", role)
			}
			_ = run.Run() // the log says more
			if _, err := os.Stat(filepath.Join(c.Out, "finished")); err != nil {
				log, _ := os.ReadFile(filepath.Join(c.Out, "log"))
				t.Errorf("a command failed:\n%s", log)
			}
		})
	}
}
