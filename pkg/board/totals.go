package board

import (
	"fmt"
	"time"

	"nightcrew/pkg/task"
)

// A Total sums up ended runs of agents.
type Total struct {
	Role string `json:"role"`
	Runs int    `json:"runs"`
	// Unknown counts the runs whose cost is unknown. CostUSD leaves them out; Charged has their reservations.
	Unknown int         `json:"unknown_cost_runs"`
	CostUSD float64     `json:"cost_usd"`
	Charged float64     `json:"charged_usd"`
	Tokens  task.Tokens `json:"tokens"`
}

// TotalOf is the total of one ended run.
func TotalOf(r task.Run) Total {
	t := Total{Role: r.Role, Runs: 1, Unknown: 1, Charged: r.Charge(), Tokens: r.Tokens}
	if r.CostUSD != nil {
		t.Unknown, t.CostUSD = 0, *r.CostUSD
	}
	return t
}

// Plus adds u to t.
func (t Total) Plus(u Total) Total {
	return Total{t.Role, t.Runs + u.Runs, t.Unknown + u.Unknown, t.CostUSD + u.CostUSD, t.Charged + u.Charged, t.Tokens.Plus(u.Tokens)}
}

// Sum adds totals up.
func Sum(totals []Total) (sum Total) {
	for _, t := range totals {
		sum = sum.Plus(t)
	}
	return sum
}

// Dollars shows the cost, and says so when a part of it is unknown.
func (t Total) Dollars() string {
	if t.Unknown > 0 {
		return fmt.Sprintf("$%.2f + %d unknown", t.CostUSD, t.Unknown)
	}
	return fmt.Sprintf("$%.2f", t.CostUSD)
}

// Day is the local date under which a run that ended then is counted.
func Day(t time.Time) string { return t.Local().Format(time.DateOnly) }

// Totals sums each role's runs from a day on; "" is from the beginning.
func (b *Board) Totals(day string) ([]Total, error) {
	return Collect(each(b, func(t *Total) []any {
		return []any{&t.Role, &t.Runs, &t.Unknown, &t.CostUSD, &t.Charged, &t.Tokens.Input, &t.Tokens.Output, &t.Tokens.CacheRead, &t.Tokens.CacheWrite}
	}, `SELECT role, sum(runs), sum(unknown), sum(cost), sum(charged), sum(input), sum(output), sum(cache_read), sum(cache_write)
		FROM total WHERE day >= ? GROUP BY role ORDER BY role`, day))
}

// TotalsSince sums each role's runs that ended from a moment on. It reads every one of them.
func (b *Board) TotalsSince(since time.Time) (totals []Total, err error) {
	index := map[string]int{}
	for r, err := range b.EndedSince(since) {
		if err != nil {
			return nil, err
		}
		if i, ok := index[r.Role]; ok {
			totals[i] = totals[i].Plus(TotalOf(r))
		} else if r.Step.ByAgent() {
			index[r.Role], totals = len(totals), append(totals, TotalOf(r))
		}
	}
	return totals, nil
}

func (b *Board) counter(name string) (int, error) {
	return one[int](b, "SELECT n FROM counter WHERE name = ?", name)
}

// Counts tells how many tasks have each status.
func (b *Board) Counts() (counts map[task.Status]int, err error) {
	counts = map[task.Status]int{}
	for _, status := range task.Statuses {
		if counts[status], err = b.counter("status:" + string(status)); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// Family counts the tasks that descend from root.
func (b *Board) Family(root int64) (int, error) { return b.counter(fmt.Sprint("family:", root)) }

// WorkRuns counts the runs of new work that were ever claimed.
func (b *Board) WorkRuns() (int, error) { return b.counter("work") }

// Green reports whether the tree with this fingerprint has passed its gate since a time.
func (b *Board) Green(fingerprint string, since time.Time) (bool, error) {
	passed, err := b.counter("green:" + fingerprint)
	return passed > 0 && int64(passed) >= since.Unix(), err
}
