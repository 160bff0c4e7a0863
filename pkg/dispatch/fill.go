package dispatch

import (
	"cmp"
	"fmt"

	"nightcrew/pkg/board"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A filling is one tick's transaction.
type filling struct {
	Report
	view    *View
	inboxes inboxes
	plan    Plan
	// preview claims nothing, so that a dry run leaves real work as it is. withheld says what.
	preview  bool
	withheld []error
}

func (f *filling) fill(c *home.Crew, tx *board.Tx) error {
	tx.Quiet = true
	if err := desk.ExpireLeases(tx, desk.Rules(c.Home, c.Settings)); err != nil {
		return err
	}
	for again := true; again; {
		var err error
		if again, err = f.round(c, tx); err != nil {
			return err
		}
		if err := tx.Flush(); err != nil {
			return err
		}
	}
	if err := f.chores(c, tx); err != nil {
		return err
	}
	f.Live = len(f.view.Live)
	for _, w := range f.plan.Waiting {
		if f.Next = earliest(f.Next, w.Until); w.Who == task.ByClock {
			f.Due = earliest(f.Due, w.Until)
		}
	}
	for _, r := range f.view.Live {
		if r.Start == nil && r.Claimed.Before(tx.Now) { // its dispatcher may have died before the launch
			f.Next = earliest(f.Next, r.Claimed.Add(run.StartGrace))
		}
	}
	leased, err := tx.Leased(tx.Now.AddDate(100, 0, 0), 1)
	for _, t := range leased {
		f.Next = earliest(f.Next, t.Lease.Until)
	}
	return err
}

// round claims what can start, and reports whether it changed anything that calls for a new look.
func (f *filling) round(c *home.Crew, tx *board.Tx) (again bool, err error) {
	f.withheld = nil
	if f.view, err = Look(c, tx.Board, tx.Now); err != nil {
		return false, err
	}
	if f.view.keepHouse(&tx.Change); len(tx.Events) > 0 {
		return true, nil
	}
	if f.inboxes, err = readInboxes(f.view, tx); err != nil {
		return false, err
	}
	var ask bool
	if f.plan, ask, err = f.view.plan(tx.Board); err != nil {
		return false, err
	}
	for _, w := range f.plan.Waiting {
		if t := w.Task; f.view.overBudget(t) { // for the owner alone: whoever unblocks it renews its budget
			tx.Block(t, task.Rules{}, fmt.Sprintf("it has cost $%.2f, and budget.task is $%g", t.Charged, c.Budget.Task), "", false)
		}
	}
	for _, s := range f.plan.Starts {
		if err := f.claim(tx, s); err != nil {
			return false, err
		}
	}
	if again, err = f.inboxes.wake(c, tx); again || err != nil || len(tx.Events) > 0 || !ask {
		return again || len(tx.Events) > 0, err
	}
	if r, wait := f.view.conductor(); wait == nil {
		err = f.claim(tx, Start{Run: r})
		f.view.Live = append(f.view.Live, r)
	}
	return false, err
}

// keepHouse lifts the holds that have run out, places those of budgets, and moves on the work
// that has no reviewer to wait for.
func (v *View) keepHouse(c *task.Change) {
	for _, h := range v.Holds {
		if h.Due(v.Now) && !h.Probe {
			c.Lift(h)
		}
	}
	v.holdBudgets(c)
	for _, t := range v.Finishing {
		switch p, ok := v.Crew.Projects[t.Project]; {
		case !ok || t.Step() != task.StepReview || t.Run != 0:
		case p.Review == "":
			c.Approve(t, "")
		case v.reviewsItself(t):
			c.Block(t, task.Rules{}, selfReview(t), "", false)
		}
	}
}

func (f *filling) claim(tx *board.Tx, s Start) (err error) {
	if f.preview {
		what := cmp.Or(s.Run.Chore, s.Run.Role)
		if s.Task.ID != 0 {
			what = fmt.Sprintf("the %s of task %d", s.Run.Step, s.Task.ID)
		}
		f.withheld = append(f.withheld, world.Outbound("start "+what))
		return nil
	}
	if s.Task.Kind != task.Loop { // mail gets a task of its own
		if err := f.inboxes.give(&s.Run); err != nil {
			return err
		}
	}
	if s.Task.Kind == task.Mail && s.Run.Step == task.StepWork && len(s.Run.Mail) == 0 && !s.Task.Changed {
		tx.Cancel(s.Task, "its mail has been dealt with") // no work, no model call
		return nil
	}
	if s.Run.Step == task.StepConduct {
		if s.Run.Horizon, err = tx.LastTask(); err != nil {
			return err
		}
	}
	r, err := tx.Claim(s.Task, s.Run)
	f.Started = append(f.Started, r)
	return err
}
