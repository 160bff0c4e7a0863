package web

import (
	"fmt"
	"io"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
)

// metrics writes Prometheus's text format. Labels are statuses and the names of roles and chores,
// for which %q gives what the format asks.
func metrics(w io.Writer, c *home.Crew, b *board.Board) error {
	s, err := report.StatusOf(c, b)
	if err != nil {
		return err
	}
	totals, err := b.TotalsSince(time.Time{})
	family := func(name, kind, help string) string {
		fmt.Fprintf(w, "# HELP nightcrew_%s %s\n# TYPE nightcrew_%[1]s %[3]s\n", name, help, kind)
		return "nightcrew_" + name
	}
	gauge := func(name, help string, value any) { fmt.Fprintln(w, family(name, "gauge", help), value) }
	counter := func(name, help string, value func(board.Total) any) {
		name = family(name, "counter", help)
		for _, t := range totals {
			fmt.Fprintf(w, "%s{role=%q} %v\n", name, t.Role, value(t))
		}
	}
	paused := 0
	if s.Paused != nil {
		paused = 1
	}
	gauge("slots", "Slots that the team has.", s.Slots)
	gauge("slots_used", "Slots that runs hold.", s.Used())
	gauge("paused", "1 while the whole team stands still.", paused)
	gauge("incidents", "Open incidents.", len(slices.DeleteFunc(s.Holds, func(h task.Hold) bool { return !h.Incident })))
	gauge("owner_unread_mail", "Messages that the owner has not read.", s.Unread)
	name := family("tasks", "gauge", "Tasks by status.")
	for _, status := range task.Statuses {
		fmt.Fprintf(w, "%s{status=%q} %d\n", name, status, s.Tasks[status])
	}
	counter("runs_total", "Ended runs.", func(t board.Total) any { return t.Runs })
	counter("runs_well_total", "Runs that did what they were there for.", func(t board.Total) any { return t.Well })
	counter("runs_timeout_total", "Runs that timed out.", func(t board.Total) any { return t.Timeouts })
	counter("runs_unknown_cost_total", "Runs whose cost is unknown.", func(t board.Total) any { return t.Unknown })
	counter("run_seconds_total", "Time that runs took.", func(t board.Total) any { return t.Seconds })
	counter("wait_seconds_total", "Time that tasks were ready before a run took them.", func(t board.Total) any { return t.Waited })
	counter("turns_total", "Turns of a model.", func(t board.Total) any { return t.Turns })
	counter("cost_usd_total", "Known cost at list price.", func(t board.Total) any { return t.CostUSD })
	name = family("tokens_total", "counter", "Tokens by kind.")
	for _, t := range slices.DeleteFunc(totals, board.Total.ByCode) {
		for i, n := range []int64{t.Tokens.Input, t.Tokens.Output, t.Tokens.CacheRead, t.Tokens.CacheWrite} {
			fmt.Fprintf(w, "%s{role=%q,kind=%q} %d\n", name, t.Role, []string{"input", "output", "cache_read", "cache_write"}[i], n)
		}
	}
	return err
}
