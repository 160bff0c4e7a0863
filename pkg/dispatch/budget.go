package dispatch

import (
	"fmt"
	"math"
	"slices"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// cent is the least that is worth starting a run with.
const cent = 0.01

// left is what remains of a cap, where zero is no cap.
func left(limit, charged float64) float64 {
	if limit == 0 {
		return math.Inf(1)
	}
	return limit - charged
}

func (v *View) chargedToday() (sum float64) {
	for _, charged := range v.Charged {
		sum += charged
	}
	return sum
}

// dayCap is the part of the day's cap that a role may reach: all of it for the chief, and for the
// others all but what is still kept for the chief.
func (v *View) dayCap(role string) float64 {
	if role == home.Chief {
		return v.Crew.Budget.Day
	}
	return v.Crew.Budget.Day - max(0, v.Crew.KeptForChief()-v.Charged[home.Chief])
}

// reserve is the most that r may spend: its own cap, or what the wider caps have left. It waits
// while running work could still use that up.
func (v *View) reserve(r task.Run, taskCharged float64) (float64, *Wait) {
	if r.Model == "" {
		return 0, nil
	}
	c := v.Crew
	day, role := left(v.dayCap(r.Role), v.chargedToday()), left(c.DayCap(r.Role), v.Charged[r.Role])
	reserve := min(left(c.RunCap(r.Role), 0), left(c.Budget.Task, taskCharged), day, role)
	if math.IsInf(reserve, 1) {
		return 0, nil
	}
	for _, live := range v.Live {
		if live.Role != home.Chief || v.Crew.KeptForChief() == 0 { // its runs come out of what is kept for it
			day -= live.Reserve
		}
		if live.Role == r.Role {
			role -= live.Reserve
		}
	}
	if r.Role == home.Chief && min(day, role) >= cent { // it answers with what is free, rather than wait
		reserve = min(reserve, day, role)
	}
	switch {
	case reserve < cent:
		return 0, byOwner("its budget is spent")
	case reserve > min(day, role)+cent/2:
		return 0, byCrew("what is left of today's budget is reserved for running work")
	}
	return reserve, nil
}

// overBudget reports that a task has nothing left for its next model run.
func (v *View) overBudget(t task.Task) bool {
	return t.Run == 0 && v.next(t).Model != "" && left(v.Crew.Budget.Task, t.Charged) < cent
}

// holdBudgets holds the team or a role until midnight when its day's cap is spent, and lifts
// such a hold when it no longer is, as after the owner has raised the cap.
func (v *View) holdBudgets(c *task.Change) {
	year, month, day := v.Now.Local().Date()
	var spent task.Holds
	hold := func(scope task.Scope, whose, key string, limit, charged float64) {
		if left(limit, charged) >= cent {
			return
		}
		h := task.Hold{
			Scope: scope, Key: task.KeyBudget, Who: task.ByClock, Incident: true, Until: time.Date(year, month, day+1, 0, 0, 0, 0, time.Local),
			Reason: fmt.Sprintf("%s has spent its $%.4g for the day (%s)", whose, limit, key),
		}
		if scope == task.Agents {
			h.Spares = home.Chief
		}
		spent = append(spent, h)
	}
	hold(task.Agents, "the team", "budget.day", v.dayCap(""), v.chargedToday())
	if v.Crew.KeptForChief() > 0 {
		hold(task.RoleScope(home.Chief), home.Chief, "budget.day", v.dayCap(home.Chief), v.chargedToday())
	}
	for role, charged := range v.Charged {
		hold(task.RoleScope(role), role, "budget.role, or its day_budget", v.Crew.DayCap(role), charged)
	}
	for _, h := range v.Holds {
		if h.Key == task.KeyBudget && !h.Due(v.Now) && !slices.ContainsFunc(spent, func(s task.Hold) bool { return s.Scope == h.Scope }) {
			c.Lift(h)
		}
	}
	for _, h := range spent {
		if _, known := v.Holds.Find(h.Scope, h.Key); !known {
			c.Place(nil, h, "Work goes on at midnight, or when you raise that cap.")
		}
	}
}
