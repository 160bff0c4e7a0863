//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// useClient appends a [claude] table to crew.toml, and gives the crew a made-up key.
func useClient(c *crewtest.Crew, bin string, env map[string]string) {
	table := fmt.Sprintf("[claude]\nbin = %q\n", bin)
	for name, value := range env {
		table += fmt.Sprintf("env.%s = %q\n", name, value)
	}
	c.Write(c.Home.SettingsFile(), c.Do("cat", c.Home.SettingsFile())+"\n"+table)
	c.Write(c.Home.SecretsFile(), "ANTHROPIC_API_KEY=made-up-key\n")
}

// firstRequest runs a wrapper through the real client, and returns the size of what was sent first.
func firstRequest(t *testing.T, c *crewtest.Crew, reply standin.Reply, holds string, wrapper ...string) size {
	api := standin.Start(t, func(r standin.Request) standin.Reply { return standin.Steps(r, reply) })
	useClient(c, crewtest.Claude(t), api.Env())
	c.Do(wrapper[0], wrapper[1:]...)
	first := api.Requests()[0]
	if !strings.Contains(first.Brief, holds) {
		t.Fatalf("the brief lacks %q:\n%s", holds, first.Brief)
	}
	return size(first.Size)
}

func (b *bench) builderRequest(t *testing.T) {
	const title = "Add CSV export to the reports page"
	c := newCrew(t)
	c.Project("true", "judge")
	id := c.Do("crew-board", "add", title, "--role", "builder",
		"--body", "Add a button that downloads the rows on show, with the filters applied. Stream them: a report can have a million.",
		"--accept", "The file opens in a spreadsheet, with commas and quotes intact. A test covers an empty report.")
	verdict := standin.Bash(`crew-board block --reason "There is no reports page"`)
	b.addSize("Builder's first request", firstRequest(t, c, verdict, title, "agent-wrap", "--task", id), 25*kb)
}

// conductorRequest puts at the front of every lane the titles that cost most: as long as the board
// allows, and made of what JSON must escape.
func (b *bench) conductorRequest(t *testing.T) {
	title := strings.Repeat(`"\`, 250)
	c := bigCrew(t, `conductor = "never"`) // only conductor-wrap is to ask
	fillSlots(c)
	importTasks(t, c, 200, func(i int) desk.Line {
		return desk.Line{Title: title, Role: workers[i%len(workers)], Priority: new(0)}
	})
	pick := task.Pick{Agent: workers[1], Task: boardSize + 3 + 1, Reason: "It is the oldest"}
	answer := standin.Answer(map[string][]task.Pick{"picks": {pick}})
	b.addSize("Conductor's request, hostile titles", firstRequest(t, c, answer, title[:20], "conductor-wrap"), 8*kb)
}
