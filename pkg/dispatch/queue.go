package dispatch

import (
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// queue reads the front of each lane: enough to fill every slot and show the Conductor a choice,
// whatever the size of the board. Of a lane that is held it reads one task, to know what waits.
func (v *View) queue(b *board.Board, depth int) (q Queue, err error) {
	lanes, err := b.Lanes()
	if err != nil || len(lanes) == 0 {
		return q, err
	}
	for _, lane := range lanes {
		oldest, err := b.Oldest(lane)
		if err != nil {
			return q, err
		}
		if r := v.next(oldest); v.heldWait(task.Run{Role: r.Role, Claim: r.Claim}) != nil {
			q.Ready = append(q.Ready, oldest)
			continue
		}
		front, err := v.front(b, lane, depth)
		if err != nil {
			return q, err
		}
		q.Ready, q.Oldest = append(q.Ready, front...), append(q.Oldest, oldest)
	}
	slices.SortFunc(q.Ready, task.Compare)
	q.WorkRuns, err = b.WorkRuns()
	return q, err
}

// front reads a lane until it has depth tasks that no hold of their own keeps waiting.
func (v *View) front(b *board.Board, lane board.Lane, depth int) (tasks []task.Task, err error) {
	for t, err := range b.Lane(lane) {
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
		own := slices.ContainsFunc(v.Holds, func(h task.Hold) bool { return h.Scope == task.Only(t.ID) })
		if !own && v.orderWait(t, v.next(t)) == nil {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return tasks, nil
}

// ranking returns the Conductor's order, and whether it is current: no task has arrived since it
// was asked. An answer that failed is current too, and ranks nothing.
func ranking(b *board.Board) (picks []int64, current bool, err error) {
	runs, err := b.Recent(home.Conductor, "", 1)
	if err != nil || len(runs) == 0 {
		return nil, false, err
	}
	last, err := b.LastTask()
	if err != nil || last > runs[0].Horizon {
		return nil, false, err
	}
	for _, pick := range runs[0].Picks {
		picks = append(picks, pick.Task)
	}
	return picks, true, nil
}

// plan reads the queue and plans. ask means that the Conductor should be asked.
func (v *View) plan(b *board.Board) (p Plan, ask bool, err error) {
	_, hasConductor := v.Crew.Roles[home.Conductor]
	conducted := hasConductor && v.Crew.Conductor == "auto"
	q, err := v.queue(b, v.Crew.Slots+1)
	if err != nil {
		return p, false, err
	}
	current := true
	if conducted && len(q.Oldest) > 0 {
		if q.Ranked, current, err = ranking(b); err != nil {
			return p, false, err
		}
		if len(q.Ranked) > 0 {
			if q.Ready, err = withRanked(b, q); err != nil {
				return p, false, err
			}
		}
	}
	p = v.Plan(q)
	return p, !current && p.Contested(), nil
}

// withRanked adds the picks that lie deeper in their lanes than the queue was read.
func withRanked(b *board.Board, q Queue) ([]task.Task, error) {
	for _, id := range q.Ranked {
		t, err := b.Task(id)
		if err != nil {
			return nil, err
		}
		if t.Status == task.Open && t.Waits == 0 {
			q.Ready = append(q.Ready, t) // the plan looks at each task once
		}
	}
	return q.Ready, nil
}
