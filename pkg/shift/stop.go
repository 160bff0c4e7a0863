package shift

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// AwaitEnd has those of the runs that are live save their work, and returns when they have ended.
func AwaitEnd(d *desk.Desk, ids []int64) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), 2*time.Minute, fault.Again("some runs are still ending; `crew status` shows which"))
	defer cancel()
	return world.Poll(ctx, 25*time.Millisecond, func() (bool, error) {
		if c, err := d.Home.Crew(); err == nil { // broken settings must not keep live runs from being stopped
			if err := run.Reap(c, d.Board); err != nil {
				return false, err
			}
		}
		live, err := d.Board.Live()
		live = slices.DeleteFunc(live, func(r task.Run) bool { return !slices.Contains(ids, r.ID) })
		for _, r := range live {
			err = errors.Join(err, d.Home.AskToStop(r.ID))
		}
		return len(live) == 0, err
	})
}

// StopRegardless is for an owner whose `crew stop` has failed, as on a broken board or crew.toml.
// It finds the live runs by their locks, has them save their work, and says so in the error.
func StopRegardless(failed error) error {
	h, err := home.Find()
	if err != nil || os.Getenv(home.RunVar) != "" || world.Previewing() {
		return failed
	}
	folders, err := os.ReadDir(h.Path("runs"))
	var asked []int64
	for _, folder := range folders {
		id, _ := strconv.ParseInt(folder.Name(), 10, 64) // there is no run 0
		lock, held := durable.Try(h.RunFile(id, "lock"), 0)
		if lock.Release(); errors.Is(held, durable.ErrLocked) {
			asked, err = append(asked, id), errors.Join(err, h.AskToStop(id))
		}
	}
	for _, id := range asked {
		run.AwaitExit(h, id)
	}
	return errors.Join(failed, err, fmt.Errorf("runs told to stop all the same: %d; once that is mended, `crew stop` again pauses the crew", len(asked)))
}
