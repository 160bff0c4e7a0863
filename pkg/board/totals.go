package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/task"
)

// A Total sums up ended runs.
type Total struct {
	// Role is in brackets for runs by code: (check), (land), or a chore's name.
	Role string `json:"role"`
	Runs int    `json:"runs"`
	// Unknown counts the runs whose cost is unknown. CostUSD leaves them out; Charged has their reservations.
	Unknown int         `json:"unknown_cost_runs"`
	CostUSD float64     `json:"cost_usd"`
	Charged float64     `json:"charged_usd"`
	Tokens  task.Tokens `json:"tokens"`
	Split   Split       `json:"-"`
	// Wasted is the cost of the runs that did not go well.
	Wasted float64 `json:"-"`
	// PricedTurns are those of the runs whose cost is known.
	Turns, PricedTurns int64 `json:"-"`
	Well, Timeouts     int   `json:"-"`
	// SlotSeconds run from claim to end. Waited is how long the runs' tasks were ready before the claim.
	Seconds, SlotSeconds, Waited float64 `json:"-"`
	// Reviews and Points are the scores that the role's work was given, not those that it gave.
	Reviews, Points int64 `json:"-"`
}

// A Split is a cost by kind of token. The client reports only the sum, so this is an estimate.
type Split struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// split shares a cost out by the ratios of the client's prices to that of an input token. A test
// in pkg/web measures them for opus, sonnet and haiku.
func split(cost float64, model string, t task.Tokens) Split {
	reread := 0.05
	if strings.Contains(model, "haiku") {
		reread = 0.1
	}
	in, out, read, write := float64(t.Input), 5*float64(t.Output), reread*float64(t.CacheRead), 1.25*float64(t.CacheWrite)
	unit := cost / cmp.Or(in+out+read+write, 1)
	return Split{in * unit, out * unit, read * unit, write * unit}
}

// eachMeasure repeats pattern for each column of a total, with its name in place of @.
func eachMeasure(pattern string) string {
	names := strings.Fields(`runs unknown cost charged wasted input output cache_read cache_write input_usd output_usd
		cache_read_usd cache_write_usd turns priced_turns well timeouts seconds slot_seconds waited reviews points`)
	for i, name := range names {
		names[i] = strings.ReplaceAll(pattern, "@", name)
	}
	return strings.Join(names, ", ")
}

// measures points to the fields in the order of eachMeasure.
func (t *Total) measures() []any {
	k, s := &t.Tokens, &t.Split
	return []any{
		&t.Runs, &t.Unknown, &t.CostUSD, &t.Charged, &t.Wasted, &k.Input, &k.Output, &k.CacheRead, &k.CacheWrite, &s.Input, &s.Output,
		&s.CacheRead, &s.CacheWrite, &t.Turns, &t.PricedTurns, &t.Well, &t.Timeouts, &t.Seconds, &t.SlotSeconds, &t.Waited, &t.Reviews, &t.Points,
	}
}

// TotalOf is the total of one ended run, but for its wait and its score.
func TotalOf(r task.Run) Total {
	t := Total{Role: r.Role, Runs: 1, Unknown: 1, Charged: r.Charge(), Tokens: r.Tokens, Turns: int64(r.Turns), Seconds: r.Seconds}
	if !r.Step.ByAgent() {
		t.Role = "(" + cmp.Or(r.Chore, string(r.Step)) + ")"
	}
	if r.CostUSD != nil {
		t.Unknown, t.CostUSD, t.PricedTurns, t.Split = 0, *r.CostUSD, t.Turns, split(*r.CostUSD, r.Model, r.Tokens)
	}
	if !r.Apart {
		t.SlotSeconds = max(r.Ended.Sub(r.Claimed).Seconds(), 0)
	}
	if r.Outcome.Well() || r.Outcome == task.OutIdle {
		t.Well = 1
	} else {
		t.Wasted = t.CostUSD
	}
	if r.Outcome == task.OutTimeout {
		t.Timeouts = 1
	}
	return t
}

// Plus adds u to t.
func (t Total) Plus(u Total) Total {
	more := u.measures()
	for i, field := range t.measures() {
		switch sum := field.(type) {
		case *int:
			*sum += *more[i].(*int)
		case *int64:
			*sum += *more[i].(*int64)
		case *float64:
			*sum += *more[i].(*float64)
		}
	}
	return t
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

func (b *Board) addToTotals(id int64, ended time.Time) error {
	r, err := b.Run(id)
	if err != nil {
		return err
	}
	t := TotalOf(r)
	if t.Waited, err = one[float64](b, "SELECT coalesce(waited, 0) FROM run WHERE id = ?", id); err != nil {
		return err
	}
	err = b.addTotal(r, ended, t)
	if err == nil && r.Task != 0 && r.Step.ByAgent() {
		err = b.insertTotal("task_total", t, ", ended = excluded.ended", r.Task, ended.UnixMilli(), ended.UnixMilli())
	}
	if err != nil || r.Ending.Score == nil {
		return err
	}
	author, err := one[string](b, "SELECT role FROM task WHERE id = ?", r.Task)
	return errors.Join(err, b.addTotal(r, ended, Total{Role: cmp.Or(author, r.Role), Reviews: 1, Points: int64(*r.Ending.Score)}))
}

func (b *Board) addTotal(r task.Run, ended time.Time, t Total) error {
	return errors.Join(
		b.insertTotal("run_total", t, "", ended.UnixMilli(), r.Task, Day(ended), t.Role, r.Project, r.Model),
		b.insertTotal("total", t, "", Day(ended), t.Role, r.Project, r.Model))
}

// insertTotal adds t to the row with these keys, and sets more if there was one.
func (b *Board) insertTotal(table string, t Total, more string, keys ...any) error {
	values := slices.Concat(keys, t.measures())
	return b.exec("INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(values)-1)+") ON CONFLICT DO UPDATE SET "+
		eachMeasure("@ = @ + excluded.@")+more, values...)
}
