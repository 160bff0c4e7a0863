//go:build bench

package bench

import (
	"testing"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/task"
)

func (b *bench) guardian(t *testing.T) {
	c := bigCrew(t)
	addHistory(t, c)
	deep, pass := newProbe("", "guardian"), newProbe(nothing, "guardian") // the first may rotate the ledger, and say so
	b.measure(t, c, deep)
	b.race(t, c, pass)
	b.add(alone("guardian, healthy, 1M events", pass.wall.median()).wants(atMost(pass.wall.median(), 50*ms)))
	b.add(alone("  peak RSS", pass.peak))
	b.add(alone("  the daily deep pass, with backup", deep.wall.median()))
}

// addHistory brings the board to over a million events: each finished task gets two runs and some notes.
func addHistory(t *testing.T, c *crewtest.Crew) {
	const batch, notes = 1000, 7
	db, err := board.Open(c.Home)
	check(t, err)
	defer db.Close()
	for first := int64(1); first <= finished; first += batch {
		check(t, db.Update("owner", func(tx *board.Tx) error {
			for id := first; id < first+batch; id++ {
				addRun(tx, task.Run{ID: 2*id - 1, Task: id, Role: "builder", Claim: task.Claim{Step: task.StepWork}}, task.OutDone)
				addRun(tx, task.Run{ID: 2 * id, Task: id, Role: "judge", Claim: task.Claim{Step: task.StepReview}}, task.OutApproved)
				for range notes {
					tx.Events = append(tx.Events, task.Event{Type: task.TaskNoted, Task: id, Text: "The form also has a hidden field."})
				}
			}
			return nil
		}))
	}
	if events, err := db.LastSeq(); err != nil || events < 1_000_000 {
		t.Fatalf("the board has %d events: %v", events, err)
	}
}

// addRun records a whole run, and leaves its task's state as it is.
func addRun(tx *board.Tx, r task.Run, outcome task.Outcome) {
	r.Project, r.Model, r.Claimed = "app", "opus", tx.Now
	started, ended := r.Event("started", ""), r.Event("ended", "")
	started.Start = &task.Start{Started: tx.Now}
	ended.Ending = &task.Ending{Outcome: outcome, Ended: tx.Now, Usage: task.Usage{CostUSD: new(0.0)}}
	tx.Events = append(tx.Events, task.Task{}.Claimed(r), started, ended)
}
