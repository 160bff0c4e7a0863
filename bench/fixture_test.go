//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/task"
)

const (
	boardSize = 100_000
	// The oldest tasks are finished. Of the others, about a fifth are ready and the rest wait.
	finished = 70_000
)

var workers = []string{"builder", "builder", "builder", "builder", "pixel", "pixel", "scout", "sage"}

// bigCrew is a crew with a project and a large board, the same in every run.
func bigCrew(t *testing.T, settings ...string) *crewtest.Crew {
	c := newCrew(t)
	c.Write(c.Home.SettingsFile(), strings.Join(settings, "\n")+"\n")
	c.Project("true", "judge")
	dice := rand.New(rand.NewPCG(1, 2))
	importTasks(t, c, boardSize, func(id int) desk.Line {
		l := desk.Line{
			ID: ref(id), Role: workers[dice.IntN(len(workers))], Priority: new(1 + dice.IntN(3)),
			Title:  fmt.Sprintf("Check the fields of form %d before it is saved", id),
			Body:   strings.Repeat("The handler stores whatever it is sent, and the report fails on it later. ", 4),
			Accept: "A bad field gives status 400 with the field's name, and a test shows it.",
		}
		if id <= finished {
			l.Status = task.Done
		}
		for back, n := 0, dice.IntN(5); n > 0; n -= 2 { // none, one or two of the tasks just before
			if back += 1 + dice.IntN(20); back < id {
				l.After = append(l.After, ref(id-back))
			}
		}
		return l
	})
	return c
}

func ref(id int) desk.Ref { return desk.Ref(strconv.Itoa(id)) }

// importTasks files line(1) to line(n).
func importTasks(t *testing.T, c *crewtest.Crew, n int, line func(int) desk.Line) {
	var lines strings.Builder
	out := json.NewEncoder(&lines)
	for i := range n {
		check(t, out.Encode(line(i+1)))
	}
	c.Feed(lines.String(), "crew-board", "import")
}

// fillSlots starts a run in each of the three slots. They last until the test ends.
func fillSlots(c *crewtest.Crew) {
	c.Role("sitter", `touch "$OUT/$CREW_RUN"; exec tail -f /dev/null`)
	for range 3 {
		c.Do("crew-board", "add", "Take a slot", "--role", "sitter", "--priority", "0", "--project", "none")
	}
	c.Do("dispatch")
	c.Await("three live runs", func() bool {
		seated, _ := os.ReadDir(c.Out) // an error leaves it short
		return len(seated) == 3
	})
}
