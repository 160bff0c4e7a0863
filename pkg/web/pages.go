package web

import (
	"errors"
	"slices"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A night is a report with its charts.
type night struct {
	report.Night
	Timeline timeline
	Chart    chart
}

func chartsOf(b *board.Board, r report.Night) (n night, err error) {
	n.Night = r
	if n.Timeline, err = timelineOf(b, r); err != nil || n.Timeline.Lanes == nil {
		return n, err
	}
	since := n.Timeline.from // so that the two share their axis
	if n.Timeline.Cut {
		since = r.Since
	}
	n.Chart, err = chartOf(b, since, r.Time)
	return n, err
}

// First is the section of what needs the owner, if there is one, and Rest holds the others.
func (n night) First() []report.Section { return n.Sections[:min(len(n.Needs), 1)] }
func (n night) Rest() []report.Section  { return n.Sections[len(n.First()):] }

func (v *visit) night() error {
	r, err := report.NightOf(v.crew, v.board, v.since)
	if err == nil {
		v.Title = "Night"
		v.Body, err = chartsOf(v.board, r)
	}
	return err
}

// cards bounds each column of the board.
const cards = 24

// A column is some of the tasks that have one status.
type column struct {
	Status      task.Status
	Count, More int
	Tasks       []task.Task
}

func (v *visit) tasks() error {
	var columns []column
	err := v.board.View(func() error {
		counts, err := v.board.Counts()
		for _, status := range []task.Status{task.Blocked, task.Running, task.Review, task.Landing, task.Open, task.Done, task.Cancelled} {
			tasks, failed := v.sample(status)
			columns, err = append(columns, column{status, counts[status], counts[status] - len(tasks), tasks}), errors.Join(err, failed)
		}
		return err
	})
	v.Title, v.Body = "Board", columns
	return err
}

// sample is the open tasks that are next, the tasks that were done last, or the newest of another status.
func (v *visit) sample(status task.Status) (tasks []task.Task, err error) {
	b := v.board
	switch status {
	case task.Open:
		lanes, err1 := b.Lanes()
		ready, err2 := b.Ready(lanes, cards, func(task.Task) bool { return true })
		waiting, err3 := b.Waiting(cards - len(ready))
		return append(ready, waiting...), errors.Join(err1, err2, err3)
	case task.Done:
		landed, _, err1 := b.Marked(board.Landed, v.since, cards)
		finished, _, err2 := b.Marked(board.Finished, v.since, cards)
		for _, e := range append(landed, finished...) {
			t, failed := b.Task(e.Task)
			tasks, err = append(tasks, t), errors.Join(err, failed)
		}
		slices.SortFunc(tasks, func(a, b task.Task) int { return b.Since.Compare(a.Since) })
		return tasks[:min(len(tasks), cards)], errors.Join(err, err1, err2)
	}
	return board.Collect(b.Tasks(board.Filter{Statuses: []task.Status{status}, Newest: true, Limit: cards}))
}

// A table's rows are as the commands print them. Task, where it is set, is what a row links to.
type table struct {
	Heading, Header string
	Rows            []row
}

type row struct {
	Task  int64
	Cells []any
}

func (v *visit) cost() error {
	var page struct {
		Chart  chart
		Waste  report.Section
		Tables []table
	}
	for _, by := range []board.Grouping{board.ByRole, board.ByTask, board.ByProject, board.ByModel} {
		costs, err := report.Costs(v.board, by, v.since, 10)
		if err != nil {
			return err
		}
		if by == board.ByRole && costs != nil {
			page.Waste, costs = report.Section{Heading: "Waste", Claims: report.Waste(costs)}, append(costs, report.SumOf(costs))
		}
		t := table{Heading: "By " + string(by), Header: strings.ToUpper(string(by)) + " " + report.CostHeader}
		for _, c := range costs {
			t.Rows = append(t.Rows, row{c.Task, c.Cells()})
		}
		page.Tables = append(page.Tables, t)
	}
	stats, all, err := report.Stats(v.board, v.crew.Slots, v.since)
	if err != nil {
		return err
	}
	runs := table{Heading: "Runs", Header: report.StatHeader}
	if stats != nil {
		stats = append(stats, all)
	}
	for _, s := range stats {
		runs.Rows = append(runs.Rows, row{Cells: s.Cells()})
	}
	page.Tables = slices.Insert(page.Tables, 1, runs)
	since, err := report.NoEarlier(v.board, v.since)
	if err == nil {
		page.Chart, err = chartOf(v.board, since, world.Now())
	}
	v.Title, v.Body = "Cost", page
	return err
}

func (v *visit) health() error {
	s, err := report.StatusOf(v.crew, v.board)
	if err != nil {
		return err
	}
	held, needs := s.Troubles()
	incidents, err := report.Incidents(v.board, v.since)
	v.Title, v.Body = "Health", struct {
		report.Status
		Sections []report.Section
	}{s, []report.Section{{Heading: "Needs you", Claims: needs}, {Heading: "Held", Claims: held}, incidents, report.Checkouts(v.crew, false)}}
	return err
}
