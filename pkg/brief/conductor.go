package brief

import (
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/task"
)

// The bounds on the Conductor's summary, which keep its request under 8 KB on any board.
const (
	MaxRanked = 16
	maxListed = 8
)

// PicksSchema is the form of the Conductor's answer.
const PicksSchema = `{"type":"object","required":["picks"],"properties":{"picks":{"type":"array","items":{"type":"object",` +
	`"required":["agent","task","reason"],"properties":{"agent":{"type":"string"},"task":{"type":"integer"},"reason":{"type":"string"}}}}}}`

// A Summary is what the Conductor is shown.
type Summary struct {
	Now   time.Time
	Slots int
	Live  []Beat
	Roles []Record
	Ready []task.Task
}

// A Beat is a live run, and when its wrapper was last heard.
type Beat struct {
	task.Run
	Heard time.Time
}

// A Record is how a role's latest runs went.
type Record struct {
	Role           string
	Runs, Timeouts int
	Usual          time.Duration
}

// Text returns the summary, and the ready tasks that fitted into it.
func (s Summary) Text() (summary string, shown []task.Task) {
	const limit = 2_800 // bytes; quotes and backslashes double on the wire
	var t text
	t.say("Slots: %d, of which %d in use.", s.Slots, len(s.Live))
	for _, b := range s.Live[:min(len(s.Live), maxListed)] {
		t.say("- %.20s %s of task %d, for %s, heard %s ago", b.Role, b.Step, b.Task, short(s.Now.Sub(b.Claimed)), short(s.Now.Sub(b.Heard)))
	}
	t.say("\nLatest runs by role:")
	for _, r := range s.Roles[:min(len(s.Roles), maxListed)] {
		t.say("- %.20s: %d of %d timed out, usually %s", r.Role, r.Timeouts, r.Runs, short(r.Usual))
	}
	t.say("\nReady (task, agent, priority with 0 highest, tasks waiting on it, failed attempts, age, title):")
	for _, r := range s.Ready {
		if t.Len() > limit || len(shown) == MaxRanked {
			break
		}
		shown = append(shown, r)
		t.say("%d %s p%d %d %d %s %s", r.ID, r.Role, r.Priority, r.Dependants, r.Attempts,
			short(s.Now.Sub(r.Since).Round(time.Minute)), task.Clip(cli.Line(r.Title, 80), 80))
	}
	return t.String(), shown
}
