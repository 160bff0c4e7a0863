package loop

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A Status is how one loop stands.
type Status struct {
	Name     string    `json:"name"`
	Schedule string    `json:"schedule,omitempty"`
	Due      time.Time `json:"due,omitzero"`
	// Last is the outcome of its latest precheck, which is Run.
	Last task.Outcome `json:"last,omitempty"`
	Run  int64        `json:"run,omitempty"`
	// Task is its unfinished work, which Waits describes.
	Task  int64  `json:"task,omitempty"`
	Waits string `json:"waits,omitempty"`
	// Broken says why it cannot fire at all.
	Broken string `json:"broken,omitempty"`
	// Worked is when its work last succeeded. Starved means that expect_work has run out since.
	Worked  time.Time `json:"worked,omitzero"`
	Starved bool      `json:"starved,omitempty"`
}

// List tells how each loop stands.
func List(c *home.Crew, b *board.Board, now time.Time) (list []Status, err error) {
	for _, name := range Names(c.Home) {
		l, broken := Load(c, name)
		if broken != nil {
			list = append(list, Status{Name: name, Schedule: l.Schedule, Broken: broken.Error()})
			continue
		}
		r, errRecord := l.Record(b, now)
		last, errRun := b.LastChore(l.Key())
		t, errTask := b.Keyed(l.Key())
		s := Status{Name: name, Schedule: l.Schedule, Due: l.Due(r, now), Run: last.ID, Task: t.ID, Worked: r.Worked}
		s.Starved = l.ExpectWork.Duration > 0 && now.Sub(r.Worked) > l.ExpectWork.Duration
		if last.Ending != nil {
			s.Last = last.Outcome
		}
		if t.ID != 0 {
			s.Waits = fmt.Sprintf("task %d is %s: %s", t.ID, t.Status, cmp.Or(t.Reason, "its work is not yet done"))
		}
		list, err = append(list, s), errors.Join(err, errRecord, errRun, errTask)
	}
	return list, err
}
