package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A View is all that a plan is made from: Decide and Plan read nothing else.
type View struct {
	Crew  *home.Crew
	Now   time.Time
	Holds task.Holds
	// Live holds the runs that have not ended, and grows by those that the plan starts.
	Live []task.Run
	// Charged is what each role's ended runs have cost today.
	Charged map[string]float64
	// Finishing holds the tasks in review or landing.
	Finishing []task.Task
}

// Look reads the view from the board.
func Look(c *home.Crew, b *board.Board, now time.Time) (*View, error) {
	v := &View{Crew: c, Now: now, Charged: map[string]float64{}}
	var errs [3]error
	v.Holds, errs[0] = b.Holds()
	v.Live, errs[1] = b.Live()
	v.Finishing, errs[2] = b.Finishing()
	totals, err := b.Totals(board.Day(now))
	for _, t := range totals {
		v.Charged[t.Role] = t.Charged
	}
	return v, errors.Join(append(errs[:], err)...)
}

// A Wait says why something does not start, and who moves it next.
type Wait struct {
	Reason string    `json:"reason"`
	Who    string    `json:"who"`
	Until  time.Time `json:"until,omitzero"`
	// slot means that nothing but a free slot is missing.
	slot bool
}

func (w Wait) String() string {
	switch {
	case w.Who == task.ByClock:
		return w.Reason + " (until " + w.Until.Local().Format(time.Stamp) + ")"
	case w.Who != task.ByCrew:
		return w.Reason + " (waits for " + w.Who + ")"
	}
	return w.Reason
}

func byCrew(format string, a ...any) *Wait {
	return &Wait{Reason: fmt.Sprintf(format, a...), Who: task.ByCrew}
}

func byOwner(format string, a ...any) *Wait {
	return &Wait{Reason: fmt.Sprintf(format, a...), Who: task.ByOwner}
}

// next is the run that would do a task's next step.
func (v *View) next(t task.Task) task.Run {
	r := task.Run{Task: t.ID, Claim: task.Claim{Step: t.Step(), Project: t.Project, Depth: t.Depth, Root: cmp.Or(t.Root, t.ID), Mends: t.Kind == task.Fix}}
	switch r.Step {
	case task.StepWork:
		r.Role = t.Role
	case task.StepReview:
		r.Role = v.Crew.Projects[t.Project].Review
	}
	if t.Kind == task.Rescue {
		r.Rescues = t.Origin
	}
	r.Apart = r.Role == home.Chief || r.Role == home.Conductor
	if role, ok := v.Crew.Roles[r.Role]; ok && role.Runner != home.RunnerCommand {
		r.Model = cmp.Or(role.Model, "default")
		if role.Runner != home.RunnerClaude {
			r.Provider = role.Runner
		}
	}
	return r
}

// Decide is the one answer to "why does this wait". It returns the run to start for t, or else the reason.
func (v *View) Decide(t task.Task) (task.Run, *Wait) {
	r := v.next(t)
	wait := cmp.Or(v.ownWait(t), v.heldWait(r), v.orderWait(t, r))
	if wait == nil {
		r.Reserve, wait = v.reserve(r, t.Charged)
	}
	return r, cmp.Or(wait, v.slotWait(r))
}

func (v *View) ownWait(t task.Task) *Wait {
	switch {
	case t.Asking:
		return byOwner("%s", t.Reason)
	case t.Status == task.Blocked:
		return byOwner("blocked: %s", t.Reason)
	case t.Lease != nil:
		return &Wait{Reason: "an outside worker has it", Who: "that worker", Until: t.Lease.Until}
	case t.Run != 0:
		return byCrew("run %d has it", t.Run)
	case v.reviewsItself(t):
		return byOwner("%s", selfReview(t))
	case t.Status == task.Open && t.Waits > 0:
		return byCrew("it is after %d unfinished tasks", t.Waits)
	}
	return nil
}

func (v *View) reviewsItself(t task.Task) bool {
	return t.Step() == task.StepReview && v.Crew.Projects[t.Project].Review == t.Role
}

func selfReview(t task.Task) string {
	return fmt.Sprintf("%s cannot review its own work; `crew-board approve %d` lands it", t.Role, t.ID)
}

func (v *View) heldWait(r task.Run) *Wait {
	if _, ok := v.Crew.Roles[r.Role]; r.Role == home.Owner {
		return byOwner("it is the owner's own task")
	} else if !ok && r.Step.ByAgent() {
		return byOwner("there is no role %q", r.Role)
	}
	if h, held := v.Holds.Against(r, v.Live, v.Now); held {
		return &Wait{Reason: h.Reason, Who: h.Who, Until: h.Until}
	}
	return nil
}

// orderWait keeps a plan's parts waiting until the plan is whole, and landings in single file.
func (v *View) orderWait(t task.Task, r task.Run) *Wait {
	for _, live := range v.Live {
		newPart := t.Epic != 0 && (live.Task == t.Epic || live.Rescues == t.Epic) && !t.Created.Before(live.Claimed)
		if r.Step == task.StepWork && (newPart || live.Rescues == t.ID) {
			return byCrew("%s is still planning it", live.Role)
		}
		if r.Step == task.StepLand && live.Step == task.StepLand && live.Project == t.Project {
			return byCrew("task %d is landing first", live.Task)
		}
	}
	for _, other := range v.Finishing {
		if r.Step == task.StepLand && t.Intent == nil && other.Intent != nil && other.Project == t.Project {
			return byCrew("task %d must finish landing first", other.ID)
		}
	}
	return nil
}

func (v *View) slotWait(r task.Run) *Wait {
	used, own := 0, 0
	for _, live := range v.Live {
		if resource := v.Crew.Roles[r.Role].Contends(v.Crew.Roles[live.Role]); resource != "" {
			return byCrew("%s is using %s", live.Role, resource)
		}
		if !live.Apart {
			used++
		}
		if live.Role == r.Role {
			own++
		}
	}
	if limit := v.Crew.Roles[r.Role].Slots; limit > 0 && own >= limit {
		return byCrew("%s has its %d slots in use", r.Role, limit)
	}
	if used >= v.Crew.Slots && !r.Apart {
		return &Wait{Reason: fmt.Sprintf("all %d slots are in use", v.Crew.Slots), Who: task.ByCrew, slot: true}
	}
	return nil
}
