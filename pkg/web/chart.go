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

// series returns a total for each half hour or hour, or over more than two days for each day.
func series(b *board.Board, since, now time.Time) (totals []board.Total, from time.Time, step time.Duration, err error) {
	const day = 24 * time.Hour
	if whole := now.Sub(since); whole <= 2*day {
		if step = time.Hour; whole <= 14*time.Hour {
			step /= 2
		}
		from = floor(since, step)
		totals, err = b.Series(from, step, max(int(now.Sub(from)/step), 0)+1)
		return totals, from, step, err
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

// chartOf leaves out the time before the first cost. It has no pieces if there was none.
func chartOf(b *board.Board, since, now time.Time) (c chart, err error) {
	totals, from, step, err := series(b, since, now)
	first := slices.IndexFunc(totals, func(t board.Total) bool { return t.CostUSD > 0 })
	if err != nil || first < 0 {
		return c, err
	}
	totals, from = totals[first:], from.Add(time.Duration(first)*step)
	for _, t := range totals {
		c.Top = max(c.Top, t.CostUSD)
	}
	columns := max(len(totals), 6) // so that a single one is no wall
	for i, t := range totals {
		y := share(1)
		dollars, kinds := pieces(t.Split)
		for j, m := range kinds {
			m.X, m.Width, m.Height = (share(i)+0.1)/share(columns), 0.8/share(columns), share(dollars[j]/c.Top)
			y -= m.Height
			m.Y, m.Title = y, fmt.Sprintf("from %s: %s $%.2f of %s", from.Add(time.Duration(i)*step).Format("Jan 2 15:04"), m.Label, dollars[j], t.Dollars())
			if dollars[j] > 0 {
				c.Pieces = append(c.Pieces, m)
			}
		}
	}
	dollars, kinds := pieces(board.Sum(totals).Split)
	for j, m := range kinds {
		c.Legend = append(c.Legend, mark{Tone: m.Tone, Label: fmt.Sprintf("%s $%.2f", m.Label, dollars[j])})
	}
	c.Per = map[time.Duration]string{time.Hour / 2: "half hour", time.Hour: "hour", 24 * time.Hour: "day"}[step]
	c.Ticks = ticks(from, from.Add(time.Duration(columns)*step))
	return c, nil
}
