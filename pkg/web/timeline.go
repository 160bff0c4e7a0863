package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
)

// mostBars bounds the runs on a timeline. Chores have a bound of their own, so that they crowd out no work.
const mostBars = 1000

// A share is a place or a length on a chart, from 0 to 1.
type share float64

func (s share) String() string { return fmt.Sprintf("%.2f%%", 100*float64(s)) }

// A mark is a bar, a band or a tick on a chart.
type mark struct {
	X, Y, Width, Height share
	Tone, Label, Title  string
	Run                 int64
}

// A period is the time that a chart's width stands for.
type period struct{ from, to time.Time }

// A lane holds runs that do not overlap.
type lane struct {
	Name string
	Bars []mark
	free time.Time
}

// A timeline has a lane for each slot, and below them lanes for the runs that take none.
type timeline struct {
	period
	Lanes         []lane
	Pauses, Ticks []mark
	// Cut means that it begins late, because there were more than mostBars runs.
	Cut bool
}

// tone sorts outcomes into the few colours that the eye can tell apart.
func tone(r task.Run) string {
	if r.Ending == nil {
		return "live"
	}
	switch r.Outcome {
	case task.OutDone, task.OutApproved, task.OutIdle:
		return "good"
	case task.OutPassed, task.OutLanded:
		return "gate"
	case task.OutRejected, task.OutRed, task.OutConflict, task.OutRefused, task.OutBlocked:
		return "back"
	case task.OutLimited, task.OutStopped, task.OutWaiting, task.OutUntried:
		return "held"
	}
	return "bad"
}

// timelineOf spans the time from the night's first run to its end. It has no lanes if nothing ran.
func timelineOf(b *board.Board, n report.Night) (t timeline, err error) {
	runs, err := b.Worked(n.Since, mostBars)
	t.Cut = len(runs) == mostBars
	if err != nil {
		return t, err
	}
	chores, err := b.Latest(n.Since, mostBars/2)
	runs = append(runs, slices.DeleteFunc(chores, func(r task.Run) bool { return r.Step != task.StepChore })...)
	for _, r := range n.Running {
		runs = append(runs, r.Run)
	}
	if err != nil || len(runs) == 0 {
		return t, err
	}
	slices.SortFunc(runs, func(a, b task.Run) int { return cmp.Compare(a.ID, b.ID) })
	t.from, t.to = runs[0].Claimed, n.Time
	if t.from.Before(n.Since) {
		t.from = n.Since
	}
	slots, apart := make([]lane, n.Slots), []lane{}
	for _, r := range runs {
		if r.Apart {
			apart = t.place(apart, r)
		} else {
			slots = t.place(slots, r)
		}
	}
	for i := range slots {
		slots[i].Name = fmt.Sprint("slot ", i+1)
	}
	if len(apart) > 0 {
		apart[0].Name = "no slot"
	}
	t.Lanes = slices.Concat(slots, apart)
	t.Ticks = ticks(t.from, t.to)
	return t, t.addPauses(b, n.Holds)
}

func (t period) span(from, to time.Time) mark {
	at := func(when time.Time) share {
		return share(min(max(float64(when.Sub(t.from))/float64(max(t.to.Sub(t.from), 1)), 0), 1))
	}
	const thinnest = 0.002
	return mark{X: min(at(from), 1-thinnest), Width: max(at(to)-at(from), thinnest)}
}

// place puts a run in the first lane that is free. Slots have no identity on the board, so any will do.
func (t timeline) place(lanes []lane, r task.Run) []lane {
	i := slices.IndexFunc(lanes, func(l lane) bool { return !l.free.After(r.Claimed) })
	if i < 0 {
		i, lanes = len(lanes), append(lanes, lane{})
	}
	lanes[i].free = t.to.Add(time.Hour)
	if r.Ending != nil {
		lanes[i].free = r.Ended
	}
	bar := t.span(r.Claimed, lanes[i].free)
	bar.Run, bar.Tone, bar.Title = r.ID, tone(r), r.Name()+": "+report.Outcome(r)
	if bar.Width > 0.025 && r.Task != 0 {
		bar.Label = fmt.Sprint(r.Task)
	}
	lanes[i].Bars = append(lanes[i].Bars, bar)
	return lanes
}

// addPauses adds the times in which the whole team was held.
func (t *timeline) addPauses(b *board.Board, holds task.Holds) error {
	add := func(h task.Hold, until time.Time) {
		if h.Due(until) && !h.Probe {
			until = h.Until
		}
		if (h.Scope == task.Team || h.Scope == task.Agents) && !h.Single && until.After(h.Since) {
			band := t.span(h.Since, until)
			band.Title = cli.Line(h.Reason, 200)
			t.Pauses = append(t.Pauses, band)
		}
	}
	for _, h := range holds {
		add(h, t.to)
	}
	for _, kind := range []board.Mark{board.Healed, board.Resumed} {
		events, _, err := b.Marked(kind, t.from, 100)
		if err != nil {
			return err
		}
		for _, e := range events {
			if e.Hold != nil {
				add(*e.Hold, e.Time)
			}
		}
	}
	return nil
}

// ticks labels round local times, few enough for a phone.
func ticks(from, to time.Time) (marks []mark) {
	const most = 7
	whole, layout := to.Sub(from), "15:04"
	steps := []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 12 * time.Hour}
	step := (whole/most/day + 1) * day
	if i := slices.IndexFunc(steps, func(s time.Duration) bool { return whole <= most*s }); i >= 0 {
		step = steps[i]
	} else {
		layout = "Jan 2"
	}
	for at := floor(from, min(step, day)); at.Before(to); at = at.Add(step) {
		if x := share(float64(at.Sub(from)) / float64(whole)); x > 0.03 && x < 0.96 {
			marks = append(marks, mark{X: x, Label: at.Format(layout)})
		}
	}
	return marks
}

// floor rounds down to a whole number of steps since local midnight.
func floor(t time.Time, step time.Duration) time.Time {
	year, month, day := t.Local().Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	return midnight.Add(t.Sub(midnight).Truncate(step))
}
