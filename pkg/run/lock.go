package run

import (
	"os"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

func lockRun(h home.Home, id int64, patience time.Duration) (durable.Lock, error) {
	if err := os.MkdirAll(h.RunDir(id), 0o700); err != nil {
		return durable.Lock{}, err
	}
	return durable.Try(h.RunFile(id, "lock"), patience)
}

// StartGrace is how long a claimed run waits for its wrapper. Reaping one sooner would be safe
// too, since a late wrapper finds the run ended, but it would waste the launch.
const StartGrace = 10 * time.Second

// Orphaned reports whether a live run has lost its wrapper. Only the kernel lock can tell.
func Orphaned(h home.Home, r task.Run) bool {
	lock, ok := seize(h, r)
	lock.Release()
	return ok
}

// seize takes the lock of a run that has lost its wrapper.
func seize(h home.Home, r task.Run) (durable.Lock, bool) {
	if r.Start == nil && world.Now().Sub(r.Claimed).Abs() < StartGrace {
		return durable.Lock{}, false
	}
	lock, err := lockRun(h, r.ID, 0)
	return lock, err == nil
}

// AwaitExit returns when an ended run's wrapper has cleared up after itself, or has had long enough.
func AwaitExit(h home.Home, id int64) {
	lock, _ := lockRun(h, id, 30*time.Second)
	lock.Release()
}

// Supervised lists the runs whose wrapper lives, with no help from the board.
func Supervised(h home.Home) (ids []int64, err error) {
	all, err := h.IDs("runs")
	for _, id := range all {
		if held, _ := durable.Held(h.RunFile(id, "lock")); held {
			ids = append(ids, id)
		}
	}
	return ids, err
}
