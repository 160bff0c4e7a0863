package land

import (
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
	// stint is how long one run watches a branch before the next takes over, with fresh settings.
	stint = 30 * time.Minute
	// maxMisses is how many looks in a row may go unanswered before the owner is told.
	maxMisses = 3
)

// Chores are the watches of the branches whose CI is awaited. A watch stays alive between its
// looks, so `crew run` waits for it, and a look that finds nothing new writes nothing.
func Chores(c *home.Crew, tx *board.Tx) (chores []task.Chore, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		if c.Projects[name].Slug == "" {
			continue
		}
		s, err := board.Kept[branchCI](tx.Board, ciName(name))
		if err != nil {
			return nil, err
		} else if len(s.Awaited) == 0 {
			continue
		}
		chore := task.Chore{Name: ciName(name), Program: "crew-land", Project: name, Timeout: 2 * stint}
		last, err := tx.LastChore(chore.Name)
		if err != nil {
			return nil, err
		} else if last.Ending != nil && (last.Start == nil || last.Outcome == task.OutLost || last.Unfit != "") { // or one that cannot even start would spin
			chore.Due = last.Claimed.Add(time.Minute)
		}
		chores = append(chores, chore)
	}
	return chores, nil
}

// A watcher is one run of that chore.
type watcher struct {
	*run.Wrapper
	project home.Project
	hub     github.Client
	// looks holds each commit's watch as its last look left it, and next when to look again.
	looks map[string]task.Watch
	next  map[string]time.Time
	// misses counts the unanswered looks in a row. After each, all commits wait until retry.
	misses int
	retry  time.Time
}

func watchBranch(ctx context.Context, rw *run.Wrapper) task.Ending {
	p := rw.Crew.Projects[rw.Run.Project]
	w := watcher{Wrapper: rw, project: p, hub: github.Client{Project: p.GitHub, Secrets: rw.Secrets}, looks: map[string]task.Watch{}, next: map[string]time.Time{}}
	err := world.Poll(ctx, 250*time.Millisecond, func() (bool, error) {
		s, err := board.Kept[branchCI](w.Board, ciName(p.Name))
		for _, a := range slices.Backward(s.Awaited) { // the newest first, since its result outranks the others'
			if now := world.Now(); err == nil && !now.Before(w.next[a.Commit]) && !now.Before(w.retry) {
				err = w.look(ctx, a.Watch)
			}
		}
		return len(s.Awaited) == 0 || world.Now().Sub(w.Run.Started) > stint && w.misses == 0, err
	})
	switch {
	case ctx.Err() != nil:
		return task.Ending{Outcome: task.OutStopped, Cause: "the watch was stopped"}
	case err == nil:
		return task.Ending{Outcome: task.OutDone}
	}
	e := run.Failed(err)
	w.AtEnd = func(tx *board.Tx) error {
		holds, err := tx.Holds()
		tx.Trip(holds, task.Hold{
			Scope: task.ChoreScope(w.Run.Chore), Key: task.KeyUnfit, Who: task.ByOwner,
			Reason: fmt.Sprintf("the CI of %s cannot be read: %s", p.Name, w.Run.Cause),
		}, time.Minute, "It is tried again by itself, or at once by `crew run`.")
		return err
	}
	return e
}

// look reads one commit's CI, and records the result if there is one.
func (w *watcher) look(ctx context.Context, watch task.Watch) error {
	seen, again := w.looks[watch.Commit]
	if again {
		watch = seen
	}
	now := world.Now()
	ci, err := w.hub.Look(ctx, &watch, now)
	w.next[watch.Commit] = now.Add(watch.Delay(now, 5*time.Minute))
	if err != nil {
		if w.misses++; w.misses < maxMisses && fault.Code(err) != fault.ExitConfig {
			w.retry = w.next[watch.Commit]
			return nil
		}
		return err
	}
	w.looks[watch.Commit], w.misses = watch, 0
	over := ci.Pending == "" || overdue(w.project, watch, now)
	if again && !over {
		return nil
	}
	evidence := w.hub.Evidence(ctx, ci.Failed)
	if ctx.Err() != nil { // the log may be cut short
		return ctx.Err()
	}
	return w.Board.Update(w.Actor(), func(tx *board.Tx) error {
		err := lift(tx, task.ChoreScope(w.Run.Chore), task.KeyUnfit)
		if over {
			err = errors.Join(err, w.conclude(tx, watch.Commit, ci, evidence))
		}
		return err
	})
}

// overdue reports that the checks have had their time. Those that have all passed may still settle.
func overdue(p home.Project, w task.Watch, now time.Time) bool {
	return w.Passing == 0 && now.Sub(w.Since) >= p.CIPatience()
}
