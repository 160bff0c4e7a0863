//go:build real

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"nightcrew/pkg/crewtest"
)

func fill(c *crewtest.Crew, tasks int) {
	c.Feed(strings.Repeat(`{"title":"a task","role":"worker"}`+"\n", tasks), "crew-board", "import")
}

func TestSixtyFourRunsAtOnce(t *testing.T) {
	c := crewtest.New(t)
	c.Init("slots = 64")
	gate := filepath.Join(c.Out, "gate") // a FIFO, so that the waiting runs use no CPU
	c.Do("mkfifo", gate)
	held, err := os.OpenFile(gate, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	c.Role("worker", `mkdir "$OUT/$CREW_TASK" && read -r line <"$OUT/gate" && crew-board note "$CREW_TASK" hello && crew-board done`)
	fill(c, 192)
	c.Do("dispatch")
	c.Await("64 runs at once", func() bool { started, _ := os.ReadDir(c.Out); return len(started) == 64+1 })
	expect(t, "claims", len(c.Events("run.claimed")), 64)
	if _, err := held.WriteString(strings.Repeat("\n", 192)); err != nil {
		t.Fatal(err)
	}
	c.Do("crew", "run")
	expect(t, "claims, and tasks done", []int{len(c.Events("run.claimed")), len(c.Events("task.done"))}, []int{192, 192})
	for id := range int64(192) {
		if log := read(t, c.Home.RunFile(id+1, "wrapper.log")) + read(t, c.Home.RunFile(id+1, "stderr.log")); strings.Contains(log, "locked") {
			t.Errorf("run %d: %s", id+1, log)
		}
	}
	c.Do("crew-ledger", "verify")
}

func TestRacingClaims(t *testing.T) {
	const tasks = 5000
	c := crewtest.New(t)
	c.Init()
	c.Role("worker", "true")
	fill(c, tasks)
	var claimed sync.Map
	var workers sync.WaitGroup
	for range 32 {
		workers.Go(func() {
			for {
				cmd := c.Command("crew-board", "claim", "--role", "worker")
				out, err := cmd.CombinedOutput()
				if err != nil {
					expect(t, "the end of the race: "+string(out), cmd.ProcessState.ExitCode(), 75)
					return
				}
				if _, twice := claimed.LoadOrStore(string(out), true); twice {
					t.Errorf("claimed twice: %s", out)
				}
			}
		})
	}
	workers.Wait()
	for id := 1; id <= tasks; id++ {
		if _, ok := claimed.Load(fmt.Sprintln(id)); !ok {
			t.Fatalf("nobody got task %d", id)
		}
	}
	c.Do("crew-ledger", "verify")
}
