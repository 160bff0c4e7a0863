package loop

import (
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/task"
)

// Prefix starts the name of a loop's chore, and the keys of its task and its Record.
const Prefix = "loop:"

// Key is Prefix and the loop's name.
func (l Loop) Key() string { return Prefix + l.Name }

// NameOf is the loop that a chore's name or a task's key belongs to, or "".
func NameOf(key string) string {
	if name, ok := strings.CutPrefix(key, Prefix); ok {
		return name
	}
	return ""
}

// A Record is what the board keeps of a loop.
type Record struct {
	Name string `json:"name"`
	// Fired is when its last whole precheck began, and Worked when its work last succeeded.
	// Both start as the time when it was first seen.
	Fired  time.Time `json:"fired"`
	Worked time.Time `json:"worked"`
	// Kept is the run whose state counts. Task is the latest work, and Draft the run that found it.
	Kept  int64 `json:"kept,omitempty"`
	Task  int64 `json:"task,omitempty"`
	Draft int64 `json:"draft,omitempty"`
}

// Record reads the loop's record, or makes a first one.
func (l Loop) Record(b *board.Board, now time.Time) (Record, error) {
	r, err := board.Kept[Record](b, l.Key())
	if r.Name == "" {
		r = Record{Name: l.Name, Fired: now, Worked: now}
	}
	return r, err
}

// Keep stores the record, with an event of the type loop.what.
func (r Record) Keep(tx *board.Tx, what string) {
	board.Keep(tx, task.Event{Type: "loop." + what, Text: r.Name}, Prefix+r.Name, r)
}

// Due is when the loop next fires. However many times were missed, that is once.
func (l Loop) Due(r Record, now time.Time) time.Time {
	if r.Fired.Sub(now) > 24*time.Hour { // the clock was wrong then
		return now
	}
	return l.Next(r.Fired)
}

// Chore is the loop's precheck.
func (l Loop) Chore(due time.Time) task.Chore {
	const fetching = 3 * time.Minute
	return task.Chore{Name: l.Key(), Program: "loop-wrap", Due: due, Timeout: l.Timeout.Duration + fetching}
}

// The keys of a loop's incidents. They keep no run from starting.
const (
	KeySettings = "settings"
	KeyPrecheck = "precheck"
	KeyStale    = "stale"
)

// Report opens an incident, or with no trouble closes it. The owner hears of each once.
func (l Loop) Report(c *task.Change, holds task.Holds, key, trouble, detail string) {
	old, open := holds.Find(task.Scope(l.Key()), key)
	switch {
	case trouble == "" && open:
		c.Lift(old)
	case trouble != "" && old.Reason != trouble:
		c.Place(holds, task.Hold{Scope: task.Scope(l.Key()), Key: key, Who: task.ByOwner, Incident: true, Reason: trouble}, detail)
	}
}
