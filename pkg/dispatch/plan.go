package dispatch

import (
	"cmp"
	"slices"
	"time"

	"nightcrew/pkg/task"
)

// Against starvation, every turnEvery-th start of new work goes to the oldest ready task, once
// that has waited for patience. The others keep to the rule, so priorities count on any backlog.
const (
	turnEvery = 5
	patience  = 30 * time.Minute
)

// A Queue is the tasks that could start.
type Queue struct {
	// Ready is in rule order. Oldest holds each lane's oldest task, and Ranked the Conductor's order.
	Ready, Oldest []task.Task
	Ranked        []int64
	// WorkRuns counts the starts of new work so far.
	WorkRuns int
}

// A Start is a run to claim.
type Start struct {
	Task task.Task
	Run  task.Run
}

// A Plan is what one tick does.
type Plan struct {
	Starts []Start
	// Waiting holds the tasks that were looked at and do not start.
	Waiting []Waiting
}

// Waiting is a task and why it waits.
type Waiting struct {
	Task task.Task
	Wait
}

// Plan fills the free slots: finishing work first, and then new work.
func (v *View) Plan(q Queue) (p Plan) {
	seen := map[int64]bool{}
	consider := func(t task.Task) (started bool) {
		if seen[t.ID] || t.Run != 0 {
			return false
		}
		seen[t.ID] = true
		r, wait := v.Decide(t)
		if wait != nil {
			p.Waiting = append(p.Waiting, Waiting{t, *wait})
			return false
		}
		r.Claimed = v.Now
		p.Starts, v.Live = append(p.Starts, Start{t, r}), append(v.Live, r)
		return true
	}
	for _, t := range slices.SortedFunc(slices.Values(v.Finishing), compareFinishing) {
		consider(t)
	}
	oldest := slices.SortedFunc(slices.Values(q.Oldest), func(a, b task.Task) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range ranked(q.Ready, q.Ranked) {
		for _, old := range oldest {
			if q.WorkRuns%turnEvery == turnEvery-1 && v.Now.Sub(old.Since) >= patience && consider(old) {
				q.WorkRuns++
			}
		}
		if consider(t) {
			q.WorkRuns++
		}
	}
	return p
}

func compareFinishing(a, b task.Task) int {
	order := []task.Step{task.StepLand, task.StepReview, task.StepCheck}
	return cmp.Or(slices.Index(order, a.Step())-slices.Index(order, b.Step()), task.Compare(a, b))
}

// ranked puts the Conductor's picks first, in its order.
func ranked(ready []task.Task, picks []int64) []task.Task {
	place := func(t task.Task) int {
		if i := slices.Index(picks, t.ID); i >= 0 {
			return i
		}
		return len(picks)
	}
	return slices.SortedStableFunc(slices.Values(ready), func(a, b task.Task) int { return place(a) - place(b) })
}

// Contested reports a real choice: tasks of several roles lack nothing but a slot.
func (p Plan) Contested() bool {
	role := ""
	for _, w := range p.Waiting {
		if w.slot && w.Task.Status == task.Open {
			if role != "" && role != w.Task.Role {
				return true
			}
			role = w.Task.Role
		}
	}
	return false
}
