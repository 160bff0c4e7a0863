package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A Cost is one row of the audit. Of the first fields it has the one that it is grouped by. A
// figure is nil when it is unknown, or would be a division by zero.
type Cost struct {
	Role           string      `json:"role,omitempty"`
	Task           int64       `json:"task,omitempty"`
	Title          string      `json:"title,omitempty"`
	Project        string      `json:"project,omitempty"`
	Model          string      `json:"model,omitempty"`
	Day            string      `json:"day,omitempty"`
	Runs           int         `json:"runs"`
	Unknown        int         `json:"unknown_cost_runs"`
	CostUSD        *float64    `json:"cost_usd"`
	Tokens         task.Tokens `json:"tokens"`
	Split          board.Split `json:"split_usd"`
	Wasted         float64     `json:"wasted_usd"`
	Turns          int64       `json:"turns"`
	PerTurn        *float64    `json:"cost_per_turn_usd"`
	ContextPerTurn *float64    `json:"context_per_turn"`
	// Key names the row, whatever it is grouped by.
	Key   string      `json:"-"`
	Total board.Total `json:"-"`
}

func per[A, B int | int64 | float64](a A, b B) *float64 {
	if b == 0 {
		return nil
	}
	return new(float64(a) / float64(b))
}

// costOf derives a row's figures from its total.
func costOf(key string, t board.Total) Cost {
	c := Cost{
		Key: key, Total: t, Runs: t.Runs, Unknown: t.Unknown, Tokens: t.Tokens, Split: t.Split, Wasted: t.Wasted, Turns: t.Turns,
		PerTurn: per(t.CostUSD, t.PricedTurns), ContextPerTurn: per(t.Tokens.Input+t.Tokens.CacheRead+t.Tokens.CacheWrite, t.Turns),
	}
	if t.Unknown < t.Runs {
		c.CostUSD = &t.CostUSD
	}
	return c
}

// Reread is the share of the cost that went to reading the cache.
func (c Cost) Reread() *float64 { return per(c.Split.CacheRead, c.Total.CostUSD) }

// Costs returns the rows of the audit. most bounds those of tasks, which come dearest first.
func Costs(b *board.Board, by board.Grouping, since time.Time, most int) (rows []Cost, err error) {
	groups, err := b.Spending(by, since, most)
	for _, g := range groups {
		c := costOf(cmp.Or(g.Key, home.NoProject), g.Total)
		switch by {
		case board.ByRole:
			c.Role = c.Key
		case board.ByProject:
			c.Project = c.Key
		case board.ByModel:
			c.Model = c.Key
		case board.ByDay:
			c.Day = c.Key
		case board.ByTask:
			t, err := b.Task(g.ID())
			if err != nil {
				return nil, err
			}
			c.Task, c.Title = t.ID, t.Title
		}
		rows = append(rows, c)
	}
	return rows, err
}

// SumOf is the row "all".
func SumOf(rows []Cost) Cost {
	var sum board.Total
	for _, c := range rows {
		sum = sum.Plus(c.Total)
	}
	return costOf("all", sum)
}

// What counts as waste.
const (
	muchRereading = 0.5
	heavyContext  = 100_000 // tokens a turn
	muchInVain    = 0.1
)

// Waste names where money went to no purpose, given the rows by role.
func Waste(roles []Cost) (found []Claim) {
	all, audit := SumOf(roles), []Evidence{{Command: "crew-ledger cost"}}
	worst := func(by func(Cost) float64) Cost {
		return slices.MaxFunc(roles, func(a, b Cost) int { return cmp.Compare(by(a), by(b)) })
	}
	if share := all.Reread(); share != nil && *share >= muchRereading {
		c := worst(func(c Cost) float64 { return c.Split.CacheRead })
		found = append(found, Claim{fmt.Sprintf("About %s of the cost ($%.2f) went to re-reading context, most of all by %s ($%.2f).",
			Percent(share), all.Split.CacheRead, c.Key, c.Split.CacheRead), audit})
	}
	for _, c := range roles {
		if c.ContextPerTurn != nil && *c.ContextPerTurn >= heavyContext {
			found = append(found, Claim{fmt.Sprintf("%s carries %s tokens a turn; give it smaller tasks or shorter conversations.",
				c.Key, amount(c.ContextPerTurn)), audit})
		}
	}
	if share := per(all.Wasted, all.Total.CostUSD); share != nil && *share >= muchInVain {
		c := worst(func(c Cost) float64 { return c.Wasted })
		found = append(found, Claim{fmt.Sprintf("%s of the cost ($%.2f) went to runs that ended without a verdict, most of all by %s ($%.2f).",
			Percent(share), all.Wasted, c.Key, c.Wasted), []Evidence{{Command: "crew-ledger stats"}}})
	}
	return found
}

// figure formats v, or gives a dash if it is unknown.
func figure(format string, v *float64) string {
	return orDash(v, func(v float64) string { return fmt.Sprintf(format, v) })
}

func orDash(v *float64, format func(float64) string) string {
	if v == nil {
		return "-"
	}
	return format(*v)
}

// Percent shows a share.
func Percent(share *float64) string {
	return orDash(share, func(v float64) string { return fmt.Sprintf("%.0f%%", 100*v) })
}

// amount shows a number of tokens: 950, 440k, 12.5M.
func amount(tokens *float64) string {
	return orDash(tokens, func(n float64) string {
		switch {
		case n >= 999_500:
			return fmt.Sprintf("%.1fM", n/1e6)
		case n >= 10_000:
			return fmt.Sprintf("%.0fk", n/1e3)
		}
		return fmt.Sprintf("%.0f", n)
	})
}

// CostHeader names the cells of Cost.Cells that follow the key.
const CostHeader = "RUNS COST RE-READ TURNS COST/TURN CONTEXT/TURN INPUT OUTPUT CACHE-READ CACHE-WRITE"

// Cells is the row as a person reads it.
func (c Cost) Cells() []any {
	tokens := func(n int64) string { return amount(new(float64(n))) }
	return []any{
		cli.Line(c.Key+" "+c.Title, 44), c.Runs, c.Total.Dollars(), Percent(c.Reread()), c.Turns, figure("$%.3f", c.PerTurn), amount(c.ContextPerTurn),
		tokens(c.Tokens.Input), tokens(c.Tokens.Output), tokens(c.Tokens.CacheRead), tokens(c.Tokens.CacheWrite),
	}
}
