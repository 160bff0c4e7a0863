package report

import (
	"fmt"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// addStuck tells what is held, what has fallen silent, what stands behind a blocked task, and which
// tasks have been tried and now stand still. A task that only waits for its turn is not stuck.
func (n *Night) addStuck(c *home.Crew, b *board.Board, held []Claim) error {
	s := Section{Heading: "Stuck", Claims: held}
	for _, r := range n.Running {
		if quiet := n.Time.Sub(r.Heard); quiet > longQuiet {
			s.Claims = append(s.Claims, Claim{fmt.Sprintf("%s has not been heard for %s", r.Name(), Brief(quiet.Seconds())), []Evidence{ofRun("log", r.ID)}})
		}
	}
	for _, t := range n.Blocked {
		if t.Dependants > 0 {
			s.Claims = append(s.Claims, about(t, "is blocked, and holds up "+count(t.Dependants, "task")))
		}
	}
	v, err := dispatch.Look(c, b, n.Time)
	if err != nil {
		return err
	}
	tasks, err := n.tried(b, v.Finishing)
	for _, t := range tasks[:min(len(tasks), shown)] {
		wait, err := v.Why(b, t)
		if err != nil {
			return err
		}
		text := "is handed in"
		if t.Status == task.Open {
			text = "is open again: " + cli.Line(t.Reason, 160)
		} else if wait.Who == task.ByCrew {
			continue
		}
		s.Claims = append(s.Claims, about(t, text+"; now "+cli.Line(wait.String(), 200)))
	}
	s.More = max(len(tasks)-shown, 0)
	n.Add(s)
	return err
}

// tried returns the tasks that no run holds, of those that are handed in or whose latest runs went badly.
func (n *Night) tried(b *board.Board, finishing []task.Task) ([]task.Task, error) {
	tasks := slices.DeleteFunc(slices.Clone(finishing), func(t task.Task) bool { return t.Run != 0 })
	runs, err := b.Worked(n.Since, 500)
	seen := map[int64]bool{0: true}
	for _, r := range runs {
		if !seen[r.Task] && (!r.Outcome.Well() || r.Outcome == task.OutRejected) {
			t, err := b.Task(r.Task)
			if err != nil {
				return nil, err
			}
			if t.Status == task.Open {
				tasks = append(tasks, t)
			}
		}
		seen[r.Task] = true
	}
	return tasks, err
}
