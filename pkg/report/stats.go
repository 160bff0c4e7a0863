package report

import (
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/world"
)

// A Stat is how one role's runs went. A figure is nil when there is nothing to take it from.
type Stat struct {
	Role        string   `json:"role"`
	Runs        int      `json:"runs"`
	SuccessRate *float64 `json:"success_rate"`
	TimeoutRate *float64 `json:"timeout_rate"`
	Seconds     float64  `json:"seconds"`
	MeanSeconds *float64 `json:"mean_seconds"`
	MeanWait    *float64 `json:"mean_wait_seconds"`
	// Reviews and MeanScore are about the role's work.
	Reviews   int64    `json:"reviews"`
	MeanScore *float64 `json:"mean_score"`
	// SlotUse is the share that it took of all the slots' time.
	SlotUse *float64 `json:"slot_use"`
}

// Stats returns a row for each role, then those of the runs by code, and their sum.
func Stats(b *board.Board, slots int, since time.Time) (rows []Stat, all Stat, err error) {
	if since, err = NoEarlier(b, since); err != nil {
		return nil, all, err
	}
	totals, err := b.TotalsSince(since)
	statOf := func(role string, t board.Total) Stat {
		return Stat{
			Role: role, Runs: t.Runs, SuccessRate: per(t.Well, t.Runs), TimeoutRate: per(t.Timeouts, t.Runs),
			Seconds: t.Seconds, MeanSeconds: per(t.Seconds, t.Runs), MeanWait: per(t.Waited, t.Runs),
			Reviews: t.Reviews, MeanScore: per(t.Points, t.Reviews), SlotUse: per(t.SlotSeconds, float64(slots)*world.Now().Sub(since).Seconds()),
		}
	}
	for _, byCode := range []bool{false, true} {
		for _, t := range totals {
			if t.ByCode() == byCode {
				rows = append(rows, statOf(t.Role, t))
			}
		}
	}
	return rows, statOf("all", board.Sum(totals)), err
}

// NoEarlier is since, or the time of the first event if that is later.
func NoEarlier(b *board.Board, since time.Time) (time.Time, error) {
	began, err := b.Began()
	if began.After(since) {
		return began, err
	}
	return since, err
}

// StatHeader names the cells of Stat.Cells.
const StatHeader = "ROLE RUNS SUCCESS TIMEOUT MEAN-TIME TOTAL-TIME MEAN-WAIT REVIEWS SCORE SLOT-USE"

// Cells is the row as a person reads it.
func (s Stat) Cells() []any {
	return []any{
		s.Role, s.Runs, Percent(s.SuccessRate), Percent(s.TimeoutRate), orDash(s.MeanSeconds, Brief), Brief(s.Seconds),
		orDash(s.MeanWait, Brief), s.Reviews, figure("%.1f", s.MeanScore), Percent(s.SlotUse),
	}
}
