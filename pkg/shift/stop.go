package shift

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Stop ends one run with its work saved or, if id is zero, pauses the crew and ends them all.
// It returns how many it ended.
func Stop(id int64) (int, error) {
	var asked []int64
	d, err := desk.Open()
	if err == nil {
		defer d.Close()
		asked, err = askToStop(d, id)
	}
	switch {
	case err == nil:
		return len(asked), awaitEnd(d, asked)
	case id == 0:
		return 0, stopRegardless(err)
	}
	return 0, err
}

func askToStop(d *desk.Desk, id int64) ([]int64, error) {
	if id == 0 {
		if err := d.Pause("stopped by the owner", 0); err != nil {
			return nil, err
		}
	}
	return d.Stop(id)
}

// awaitEnd has those of the runs that are live save their work, and returns when they have ended.
func awaitEnd(d *desk.Desk, ids []int64) error {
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

// stopRegardless is for an owner whose `crew stop` has failed, as on a broken board or crew.toml.
// It finds the live runs by their locks, has them save their work, and says so in the error.
func stopRegardless(failed error) error {
	h, err := home.Find()
	if err != nil || os.Getenv(home.RunVar) != "" || world.Previewing() {
		return failed
	}
	asked, err := run.Supervised(h)
	for _, id := range asked {
		err = errors.Join(err, h.AskToStop(id))
	}
	for _, id := range asked {
		run.AwaitExit(h, id)
	}
	return errors.Join(failed, err, fmt.Errorf("runs told to stop all the same: %d; once that is mended, `crew stop` again pauses the crew", len(asked)))
}
