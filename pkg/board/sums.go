package board

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// A Grouping is what totals are summed by.
type Grouping string

// The groupings.
const (
	ByRole    Grouping = "role"
	ByTask    Grouping = "task"
	ByProject Grouping = "project"
	ByModel   Grouping = "model"
	ByDay     Grouping = "day"
)

// Groupings lists them all.
var Groupings = []Grouping{ByRole, ByTask, ByProject, ByModel, ByDay}

// A Group is the total of one role, task, project, model or day, which Key names.
type Group struct {
	Key string
	Total
}

// ID is the key of a group that is a task's.
func (g Group) ID() int64 {
	id, _ := strconv.ParseInt(g.Key, 10, 64) // any other group has none
	return id
}

// ByCode reports that the total is of checks, landings or a chore.
func (t Total) ByCode() bool { return t.Role != "" && t.Role[0] == '(' }

const byAgents = "runs > 0 AND role NOT LIKE '(%'"

func (b *Board) groups(query string, args ...any) ([]Group, error) {
	return Collect(each(b, func(g *Group) []any { return append([]any{&g.Key}, g.measures()...) }, query, args...))
}

func asRoles(groups []Group, err error) (totals []Total, _ error) {
	for _, g := range groups {
		g.Role = g.Key
		totals = append(totals, g.Total)
	}
	return totals, err
}

// Totals sums each role's runs from a day on; "" is from the beginning.
func (b *Board) Totals(day string) ([]Total, error) {
	return asRoles(b.groups("SELECT role, "+eachMeasure("sum(@)")+" FROM total WHERE day >= ? AND "+byAgents+" GROUP BY role ORDER BY role", day))
}

// TotalsSince sums the runs that ended from a moment on, by role. It has those by code too.
func (b *Board) TotalsSince(since time.Time) ([]Total, error) {
	return asRoles(b.sum(ByRole, since, "1"))
}

// Spending sums the agents' runs that ended from a moment on, in the order of the keys. Of tasks
// it returns the most that were dearest, or all if that is zero, the dearest first.
func (b *Board) Spending(by Grouping, since time.Time, most int) ([]Group, error) {
	if by == ByTask {
		return b.dearest(since, most)
	}
	return b.sum(by, since, byAgents)
}

// sum takes whole days from their totals, and reads single runs only for the day that since cuts
// in two. That day is taken from the rows, which may have been written in another time zone.
func (b *Board) sum(by Grouping, since time.Time, where string) ([]Group, error) {
	cut, err := one[string](b, "SELECT day FROM run_total WHERE ended < ? ORDER BY ended DESC LIMIT 1", since.UnixMilli())
	if err != nil {
		return nil, err
	}
	columns := string(by) + " AS name, " + eachMeasure("@")
	return b.groups("SELECT name, "+eachMeasure("sum(@)")+" FROM (SELECT "+columns+" FROM total WHERE day > ?1 AND "+where+
		" UNION ALL SELECT "+columns+" FROM run_total WHERE ended BETWEEN ?2 AND ?3 AND day <= ?1 AND "+where+") GROUP BY name ORDER BY name",
		cut, since.UnixMilli(), since.Add(48*time.Hour).UnixMilli())
}

// dearest reads single runs only for the tasks that had some on either side of since.
func (b *Board) dearest(since time.Time, most int) ([]Group, error) {
	whole, err := b.groups("SELECT task, "+eachMeasure("@")+" FROM task_total INDEXED BY task_total_cost WHERE began >= ? ORDER BY cost DESC, task LIMIT ?",
		since.UnixMilli(), limit(most))
	if err != nil {
		return nil, err
	}
	cut, err := b.groups("SELECT task, "+eachMeasure("sum(@)")+" FROM run_total INDEXED BY run_total_task WHERE ended >= ?1 AND "+byAgents+
		" AND task IN (SELECT task FROM task_total INDEXED BY task_total_cost WHERE began < ?1 AND ended >= ?1) GROUP BY task", since.UnixMilli())
	all := slices.Concat(whole, cut)
	slices.SortStableFunc(all, func(a, b Group) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return all[:min(len(all), cmp.Or(most, len(all)))], err
}

// Series sums the agents' runs since a moment in n steps of time, the first of which begins at from,
// no later than since. It reads each run, so it is for a night or two.
func (b *Board) Series(since, from time.Time, step time.Duration, n int) ([]Total, error) {
	groups, err := b.groups("SELECT (ended - ?1) / ?2 AS step, "+eachMeasure("sum(@)")+" FROM run_total WHERE ended >= ?4 AND ended < ?1 + ?2 * ?3 AND "+
		byAgents+" GROUP BY step", from.UnixMilli(), step.Milliseconds(), n, since.UnixMilli())
	series := make([]Total, n)
	for _, g := range groups {
		series[g.ID()] = g.Total
	}
	return series, err
}
