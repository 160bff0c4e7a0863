package dispatch

import (
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/deploy"
	"nightcrew/pkg/home"
	"nightcrew/pkg/land"
	"nightcrew/pkg/task"
)

// A choreSource lists its chores with the time at which each is next due. It is called in every
// tick's transaction, so it must be quick and start no process.
type choreSource func(*home.Crew, *board.Tx) ([]task.Chore, error)

var choreSources = []choreSource{loopChores, land.Chores, deploy.Chores, watchCharters, morning}

// watchCharters needs no run of its own. It comes after the tick's claims and before their launch,
// so a run that is claimed now already has the charter that a revert puts back.
func watchCharters(c *home.Crew, tx *board.Tx) ([]task.Chore, error) {
	return nil, charter.Watch(c, tx)
}

// horizon is the timer's period. A chore that is due later than that, or at one of its ticks, needs no alarm of its own.
const horizon = 5 * time.Minute

func (v *View) choreWait(r task.Run) *Wait {
	if slices.ContainsFunc(v.Live, func(live task.Run) bool { return live.Chore == r.Chore }) {
		return byCrew("it is running already")
	}
	if r.Chore == MorningChore { // it is how the owner hears of what is held
		return nil
	}
	return v.heldWait(r)
}

// chores claims those that are due, unless one is held or still running.
func (f *filling) chores(c *home.Crew, tx *board.Tx) error {
	for _, source := range choreSources {
		chores, err := source(c, tx)
		if err != nil {
			return err
		}
		for _, chore := range chores {
			r := chore.Run()
			switch {
			case f.view.choreWait(r) != nil:
			case !chore.Due.After(tx.Now):
				if err := f.claim(tx, Start{Run: r}); err != nil {
					return err
				}
				r.Claimed = tx.Now
				f.view.Live = append(f.view.Live, r)
			case chore.Awaited:
				f.Due, f.Next = earliest(f.Due, chore.Due), earliest(f.Next, chore.Due)
			case chore.Due.Sub(tx.Now) < horizon && !chore.Due.Equal(chore.Due.Truncate(horizon)):
				f.Next = earliest(f.Next, chore.Due)
			}
		}
	}
	return nil
}
