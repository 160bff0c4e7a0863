package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
)

func TestEightProcessesOpenANewBoard(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	c.Init()
	for range 5 {
		files, _ := filepath.Glob(c.Home.BoardFile() + "*")
		for _, file := range append(files, c.Home.LedgerFile()) {
			if err := os.Remove(file); err != nil {
				t.Fatal(err)
			}
		}
		var all sync.WaitGroup
		ids := make([]string, 8)
		for i := range ids {
			all.Go(func() {
				out, err := c.Command("crew-board", "add", "a task", "--role", "owner").CombinedOutput()
				if ids[i] = strings.TrimSpace(string(out)); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
		all.Wait()
		if slices.Sort(ids); strings.Join(ids, "") != "12345678" {
			t.Fatalf("the ids are %q", ids)
		}
		c.Do("crew-ledger", "verify")
	}
}

// A day of the five-minute timer, with the default team and a client that would leave a trace.
func TestIdleTicksCallNoModel(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	c.Do("crew", "init")
	c.Configure(`conductor = "auto"`, "[claude]", `bin = "/bin/sh"`)
	for range 288 {
		c.Do("dispatch", "--timer")
		c.Advance(5 * time.Minute)
	}
	if events := c.Events(""); len(events) > 0 {
		t.Errorf("an idle day recorded %+v", events)
	}
	if runs, _ := os.ReadDir(c.Home.Path("runs")); len(runs) > 0 {
		t.Errorf("an idle day started %d runs", len(runs))
	}
}
