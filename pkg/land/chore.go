package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/github"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

const (
	// maxMisses is how many looks in a row may go unanswered before the owner is told.
	maxMisses = 3
	// secondChance is how long past ci_timeout the newest commit is watched while it is not green.
	secondChance = 24 * time.Hour
)

// Chores are the watches of the branches. Each run looks once at the commits that are due.
func Chores(c *home.Crew, tx *board.Tx) (chores []task.Chore, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		if c.Projects[name].Slug == "" {
			continue
		}
		s, err := board.Kept[branchCI](tx.Board, ciName(name))
		if err != nil {
			return nil, err
		} else if len(s.Watched) == 0 {
			continue
		}
		chore := task.Chore{Name: ciName(name), Program: "crew-land", Project: name, Timeout: time.Hour, Due: s.due(), Awaited: s.awaits("")}
		last, err := tx.LastChore(chore.Name)
		if err != nil {
			return nil, err
		} else if last.Ending != nil && (last.Start == nil || last.Outcome == task.OutLost || last.Unfit != "") { // a watch that cannot even start must not spin
			chore.Due, chore.Awaited = last.Claimed.Add(time.Minute), false
		}
		chores = append(chores, chore)
	}
	return chores, nil
}

// A watcher is one run of that chore.
type watcher struct {
	*run.Wrapper
	project home.Project
}

func watchBranch(ctx context.Context, rw *run.Wrapper) task.Ending {
	w := watcher{rw, rw.Crew.Projects[rw.Run.Project]}
	s, err := board.Kept[branchCI](w.Board, w.Run.Chore)
	var news string
	for _, c := range slices.Backward(s.Watched) { // the newest first, since its result outranks the others'
		if err == nil && !world.Now().Before(c.Next) {
			if news, err = w.look(ctx, c); err == nil {
				s.Misses = 0
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return task.Ending{Outcome: task.OutStopped, Cause: "the watch was stopped"}
	case err == nil:
		return task.Ending{Outcome: task.OutDone, Cause: news}
	case s.Misses+1 < maxMisses && fault.Code(err) != fault.ExitConfig:
		w.AtEnd = w.missed
		return task.Ending{Outcome: task.OutDone, Cause: "GitHub gave no answer: " + err.Error()}
	}
	w.AtEnd = func(tx *board.Tx) error {
		holds, err := tx.Holds()
		tx.Trip(holds, task.Hold{
			Scope: task.ChoreScope(w.Run.Chore), Key: task.KeyUnfit, Who: task.ByOwner,
			Reason: fmt.Sprintf("the CI of %s cannot be read: %s", w.project.Name, w.Run.Cause),
		}, time.Minute, "It is tried again by itself, or at once by `crew run`.")
		return err
	}
	return run.Failed(err)
}

// missed counts a look that got no answer, and has all commits wait.
func (w *watcher) missed(tx *board.Tx) error {
	s, err := board.Kept[branchCI](tx.Board, w.Run.Chore)
	for i := range s.Watched {
		s.Watched[i].postpone(tx.Now)
	}
	s.Misses++
	board.Keep(tx, task.Event{Type: "ci.unanswered"}, w.Run.Chore, s)
	return err
}

// look reads one commit's CI, records how it stands, and says so in a line.
func (w *watcher) look(ctx context.Context, c watched) (string, error) {
	hub := github.Client{Project: w.project.GitHub, Secrets: w.Secrets}
	ci, err := hub.Look(ctx, &c.Watch, world.Now().UTC())
	if err != nil {
		return "", err
	}
	var evidence string
	if c.Result != ciFailed {
		evidence = hub.Evidence(ctx, ci.Failed)
	}
	if ctx.Err() != nil { // the log may be cut short
		return "", ctx.Err()
	}
	news := cmp.Or(ci.Pending, "green")
	if len(ci.Failed) > 0 {
		news = "red"
	}
	return fmt.Sprintf("%.10s: %s", c.Commit, news), w.Board.Update(w.Actor(), func(tx *board.Tx) error {
		return errors.Join(tx.Clear(task.ChoreScope(w.Run.Chore), task.KeyUnfit), w.record(tx, c.Watch, ci, evidence))
	})
}

// overdue reports that the checks have had their time. Those that have all passed may still settle.
func overdue(p home.Project, w task.Watch, now time.Time) bool {
	return w.Passing == 0 && now.Sub(w.Since) >= p.CIPatience()
}
