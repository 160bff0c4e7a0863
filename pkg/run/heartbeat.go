package run

import (
	"context"
	"errors"
	"os"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Beat is how often a wrapper shows that it is alive.
const Beat = 10 * time.Second

// watch keeps the heartbeat, and ends the context when the run is asked to stop.
func (w *Wrapper) watch(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(parent)
	alive, die := context.WithCancel(context.Background())
	h, id := w.Crew.Home, w.Run.ID
	var last time.Time
	go func() {
		_ = world.Poll(alive, 100*time.Millisecond, func() (bool, error) { // ends only with the wrapper
			if h.AskedToStop(id) {
				stop()
			}
			if now := world.Now(); now.Sub(last) >= Beat {
				last = now
				path := h.RunFile(id, "heartbeat")
				_ = errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, now, now)) // a missed beat is what shows
			}
			return false, nil
		})
	}()
	return ctx, func() { die(); stop() }
}

// Heard is when a live run's wrapper last showed that it is alive.
func Heard(h home.Home, r task.Run) time.Time {
	if info, err := os.Stat(h.RunFile(r.ID, "heartbeat")); err == nil {
		return info.ModTime()
	}
	return r.Claimed
}
