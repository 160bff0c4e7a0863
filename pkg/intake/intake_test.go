package intake_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestScripts(t *testing.T) { crewtest.Scripts(t, "testdata/script") }

func newCrew(t *testing.T) *crewtest.Crew {
	c := crewtest.New(t)
	c.Init()
	c.Role("builder", "crew-board done", `owns = ["**"]`)
	return c
}

func TestATraceAtTheEndOfAQuietLogIsFiled(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	cmd := c.Command("crew-board", "ingest")
	log, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	const trace = "Error: no\n    at pay (/app/pay.js:3:9)\n"
	_, _ = io.WriteString(log, trace) // a failure shows as a missing task
	c.Await("the task", func() bool { return len(c.Events("task.added")) == 1 })
	_, _ = io.WriteString(log, strings.Repeat(trace, 5000))
	if err := errors.Join(log.Close(), cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	if counted := c.Events("crash.counted"); len(counted) != 2 || counted[1].Text != "5001 so far" {
		t.Errorf("a flood was recorded as %+v", counted)
	}
}

func TestAnEndlessTraceIsBounded(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	var log strings.Builder
	log.WriteString("Error: " + strings.Repeat("x", 1<<20) + "\n")
	for i := range 5000 {
		fmt.Fprintf(&log, "    at step%d (/app/%s.js:3:9)\n", i, strings.Repeat("y", 200))
	}
	c.Feed(log.String(), "crew-board", "ingest")
	if got := c.Task(1); len(got.Body) > 5500 || len(got.Title) > 200 || !strings.Contains(got.Body, "step0 ") || !strings.Contains(got.Body, "step4999 ") {
		t.Errorf("got %q: %s", got.Title, got.Body)
	}
}
