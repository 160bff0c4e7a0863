//go:build real

package board_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/fault"
)

// The kills are spread evenly over the time that a whole restore takes.
func TestRestoreKilledAtAnyMoment(t *testing.T) {
	const kills = 100
	c := crewtest.New(t)
	c.Init()
	c.Feed(strings.Repeat(`{"title": "job", "role": "owner"}`+"\n", 100), "crew-board", "import")
	want, start := tables(t, c), time.Now()
	c.Do("crew", "restore")
	whole := time.Since(start)
	for i := range kills {
		cmd := c.Command("crew", "restore")
		noError(t, cmd.Start())
		timer := time.AfterFunc(whole*time.Duration(i)/kills, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait() // killed or done: either must do
		timer.Stop()
		if _, err := os.Stat(c.Home.BoardFile()); err != nil {
			c.Do("crew", "restore")
		}
		sameTables(t, tables(t, c), want)
		c.Do("crew-ledger", "verify")
	}
}

func TestRestoreBesideWriters(t *testing.T) {
	const writers, each = 3, 40
	c := crewtest.New(t)
	c.Init()
	var writing sync.WaitGroup
	for range writers {
		writing.Go(func() {
			for range each {
				if out, err := c.Command("crew-board", "add", "job", "--role", "owner").CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			}
		})
	}
	for range 10 {
		out, err := c.Command("crew", "restore").CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != fault.ExitAgain) {
			t.Errorf("%v: %s", err, out)
		}
	}
	writing.Wait()
	c.Do("crew-ledger", "verify")
	if tasks, restores := len(tables(t, c)["task"]), len(c.Events("board.restored")); tasks != writers*each || restores == 0 {
		t.Errorf("%d tasks after %d restores", tasks, restores)
	}
}
