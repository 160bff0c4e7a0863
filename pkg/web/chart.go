package web

import (
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
)

// A chart is cost over time, in columns that are stacked by kind of token.
type chart struct {
	// Per names the time that a column covers, and Top is the height of the highest.
	Per           string
	Top           float64
	Pieces, Ticks []mark
	Legend        []mark
}

func pieces(s board.Split) ([]float64, []mark) {
	return []float64{s.CacheRead, s.CacheWrite, s.Input, s.Output}, []mark{
		{Tone: "read", Label: "cache read"}, {Tone: "write", Label: "cache write"}, {Tone: "input", Label: "input"}, {Tone: "output", Label: "output"},
	}
}

const day = 24 * time.Hour

// series returns a total for each step of time, which over more than two days is a day.
func series(b *board.Board, since, now time.Time) (totals []board.Total, from time.Time, step time.Duration, err error) {
	for _, step := range []time.Duration{time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour} {
		if now.Sub(since) <= 48*step {
			from = floor(since, step)
			totals, err = b.Series(since, from, step, max(int(now.Sub(from)/step), 0)+1)
			return totals, from, step, err
		}
	}
	days, err := b.Spending(board.ByDay, since, 0)
	from = floor(since, day)
	for at := from; !at.After(now); at = at.AddDate(0, 0, 1) {
		var t board.Total
		if i := slices.IndexFunc(days, func(g board.Group) bool { return g.Key == board.Day(at) }); i >= 0 {
			t = days[i].Total
		}
		totals = append(totals, t)
	}
	return totals, from, day, err
}

// chartOf has no pieces if nothing was spent.
func chartOf(b *board.Board, since, now time.Time) (c chart, err error) {
	totals, from, step, err := series(b, since, now)
	if err != nil {
		return c, err
	}
	for _, t := range totals {
		c.Top = max(c.Top, t.CostUSD)
	}
	for i, t := range totals {
		begins := from.Add(time.Duration(i) * step)
		column := period{since, now}.span(begins, begins.Add(step))
		y := share(1)
		dollars, kinds := pieces(t.Split)
		for j, m := range kinds {
			m.X, m.Width, m.Height = column.X+0.06*column.Width, 0.88*column.Width, share(dollars[j]/c.Top)
			y -= m.Height
			m.Y, m.Title = y, fmt.Sprintf("from %s: %s $%.2f of %s", begins.Format("Jan 2 15:04"), m.Label, dollars[j], t.Dollars())
			if dollars[j] > 0 {
				c.Pieces = append(c.Pieces, m)
			}
		}
	}
	dollars, kinds := pieces(board.Sum(totals).Split)
	for j, m := range kinds {
		c.Legend = append(c.Legend, mark{Tone: m.Tone, Label: fmt.Sprintf("%s $%.2f", m.Label, dollars[j])})
	}
	c.Per = map[time.Duration]string{time.Minute: "minute", 10 * time.Minute: "10 minutes", 30 * time.Minute: "half hour", time.Hour: "hour", day: "day"}[step]
	c.Ticks = ticks(since, now)
	return c, nil
}
