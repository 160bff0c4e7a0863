package watch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
)

// A state is what one pass tells the next about a watch. A healthy watch needs none.
type state struct {
	// Failures, Restarts and Reported are since the last healthy check.
	Failures int  `json:"failures"`
	Restarts int  `json:"restarts"`
	Reported bool `json:"reported"`
	// Restarted outlasts recovery, so that a process that keeps dying still waits out the cooldown.
	Restarted time.Time `json:"restarted,omitzero"`
}

// maxDoublings holds a restart that never helps to one try in 32 cooldowns.
const maxDoublings = 5

// cooled reports whether another restart is due. Each one that did not help doubles the wait
// after the next. A clock that was set back holds nothing up.
func (s state) cooled(cooldown time.Duration, now time.Time) bool {
	since := now.Sub(s.Restarted)
	return since < 0 || since >= cooldown<<min(max(s.Restarts-1, 0), maxDoublings)
}

func stateFile(h home.Home, w home.Watch) string { return h.Path("watch", w.Name+".json") }

func logFile(h home.Home, w home.Watch) string { return h.Path("watch", w.Name+".log") }

// recall starts afresh where the file is missing or damaged, which costs one check's delay at most.
func recall(path string) (s state) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &s) != nil {
		return state{}
	}
	return s
}

func (s state) save(path string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.Write(path, append(data, '\n'), 0o600)
}
