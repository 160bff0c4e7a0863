package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// An Explanation says that a task would start, or why it waits.
type Explanation struct {
	Task   int64     `json:"task"`
	Title  string    `json:"title"`
	Step   task.Step `json:"step,omitempty"`
	Role   string    `json:"role,omitempty"`
	Starts bool      `json:"starts"`
	*Wait
}

var errOnlyLooking = errors.New("roll back")

// Explain yields what a tick would start now, and then why each other unfinished task waits.
// It makes a real tick's transaction, and rolls that back.
func Explain(c *home.Crew, b *board.Board) iter.Seq2[Explanation, error] {
	return func(yield func(Explanation, error) bool) {
		var f filling
		var starts []Explanation
		err := b.Update("dispatch", func(tx *board.Tx) error {
			err := f.fill(c, tx)
			for _, r := range f.Started {
				t := task.Task{Spec: task.Spec{Title: cmp.Or(r.Chore, "rank the ready tasks")}}
				if r.Task != 0 && err == nil {
					t, err = tx.Task(r.Task)
				}
				starts = append(starts, Explanation{Task: r.Task, Title: t.Title, Step: r.Step, Role: r.Role, Starts: true})
			}
			return cmp.Or(err, errOnlyLooking)
		})
		if !errors.Is(err, errOnlyLooking) {
			yield(Explanation{}, err)
			return
		}
		for _, e := range starts {
			if !yield(e, nil) {
				return
			}
		}
		for t, err := range b.Tasks(board.Filter{Statuses: task.Unfinished}) {
			e := Explanation{Task: t.ID, Title: t.Title, Step: t.Step(), Role: f.view.next(t).Role}
			if slices.ContainsFunc(starts, func(s Explanation) bool { return s.Task == t.ID }) {
				continue
			}
			if err == nil {
				e.Wait, err = f.view.Why(b, t)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// Why is Decide's reason for an unfinished task, with the names of the tasks that it waits for.
func (v *View) Why(b *board.Board, t task.Task) (*Wait, error) {
	_, wait := v.Decide(t)
	switch {
	case wait == nil:
		return byCrew("it starts with the next tick"), nil
	case t.Status == task.Blocked:
		rescue, err := b.Keyed(task.RescueKey(t.ID))
		if rescue.Step() != "" {
			wait.Who = rescue.Role
		}
		return wait, err
	case t.Status != task.Open || t.Waits == 0:
		return wait, nil
	}
	const named = 3
	needs, err := b.Needs(t.ID, min(t.Waits, named))
	var names []string
	for _, n := range needs {
		names = append(names, fmt.Sprintf("task %d (%s)", n.ID, n.Status))
	}
	if t.Waits > named {
		names = append(names, fmt.Sprintf("%d more", t.Waits-named))
	}
	return byCrew("it waits for %s", strings.Join(names, ", ")), err
}
