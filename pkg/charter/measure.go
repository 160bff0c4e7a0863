package charter

import (
	"fmt"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/task"
)

// A Mark is how a role's first real try at a task turned out.
type Mark int

// The marks. Pending work has been handed in, but not yet checked or reviewed.
const (
	Pending Mark = iota
	Good
	Bad
)

// A Try is the unit of measurement. Each task counts once for each role, so that the retries of
// one impossible task are not taken for several failures.
type Try struct {
	Task task.Task
	// Run is the role's own. Decider is the run that settled the mark, which may be the same.
	Run, Decider task.Run
	Mark         Mark
}

// A Tally counts the tries that have a mark.
type Tally struct {
	Tasks int `json:"tasks"`
	Bad   int `json:"bad"`
}

func (t Tally) String() string { return fmt.Sprintf("%d bad of %d", t.Bad, t.Tasks) }

// tallyOf tallies tries.
func tallyOf(tries []Try) (t Tally) {
	for _, try := range tries {
		if try.Mark != Pending {
			t.Tasks++
		}
		if try.Mark == Bad {
			t.Bad++
		}
	}
	return t
}

// A sample chooses the latest tries of a role.
type sample struct {
	Role string
	// Version is "" for all. After leaves out the runs up to that one.
	Version string
	After   int64
	// Runs is how many of the role's latest runs are read, which bounds the cost.
	Runs int
}

// Tries returns the sample, oldest first.
func (s sample) Tries(b *board.Board) (tries []Try, err error) {
	recent, err := b.Recent(s.Role, "", s.Runs)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Backward(recent) {
		if r.ID <= s.After || excused(r) || s.Version != "" && r.Charter != s.Version {
			continue
		}
		var t task.Task
		story := []task.Run{r}
		if r.Task != 0 {
			if t, err = b.Task(r.Task); err != nil {
				return nil, err
			}
			if story, err = b.RunsOf(r.Task); err != nil {
				return nil, err
			}
		}
		if try, ok := firstTry(s.Role, t, story); ok && try.Run.ID == r.ID {
			tries = append(tries, try)
		}
	}
	return tries, nil
}

// excused reports a run that says nothing about its role's charter.
func excused(r task.Run) bool {
	if r.Start == nil || r.Ending == nil || r.Unfit != "" {
		return true
	}
	switch r.Outcome {
	case task.OutStopped, task.OutLimited, task.OutAuth, task.OutLost:
		return true
	}
	return r.Outcome == task.OutTimeout && r.Changed // it goes on in the next run
}

// firstTry marks a role's first try from all the runs of a task. The role's own "done" counts for
// nothing where a check or a review follows it.
func firstTry(role string, t task.Task, story []task.Run) (try Try, ok bool) {
	conflicted := false
	for _, r := range story {
		marked := func(m Mark) (Try, bool) { try.Decider, try.Mark = r, m; return try, true }
		switch {
		case ok && r.Step == task.StepWork && !conflicted && t.Rounds == 0:
			r = try.Run // it was sent back by hand
			return marked(Bad)
		case !ok && r.Role == role && !excused(r):
			try, ok = Try{Task: t, Run: r}, true
			if !r.Outcome.Well() || r.Outcome == task.OutBlocked {
				return marked(Bad)
			} else if r.Step != task.StepWork {
				return marked(Good)
			}
		case !ok || r.Ending == nil:
		case r.Outcome == task.OutConflict:
			conflicted = true
		case r.Outcome == task.OutRed, r.Outcome == task.OutRefused, r.Outcome == task.OutRejected:
			return marked(Bad)
		case r.Outcome == task.OutApproved, r.Outcome == task.OutLanded:
			return marked(Good)
		}
	}
	if t.Status == task.Done {
		try.Mark = Good
	}
	return try, ok && (try.Mark == Good || t.Status != task.Cancelled && t.Status != task.Blocked)
}
