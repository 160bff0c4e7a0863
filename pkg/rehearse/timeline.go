package rehearse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Moment is one line of the timeline. Times counts it and its later repeats, which have no line.
type Moment struct {
	Time  time.Time `json:"time"`
	What  string    `json:"what"`
	Times int       `json:"times"`
}

// recount makes the timeline from the copy's events and its journal, and counts the model calls.
func (v *verdict) recount(before int64) error {
	v.Calls, v.prechecks, v.Timeline = map[string]int{}, map[string][]task.Run{}, []Moment{}
	events, err := v.board.History(board.EventFilter{After: before})
	if err != nil {
		return err
	}
	seen := map[string]int{}
	mark := func(at time.Time, format string, a ...any) {
		what := cli.Line(fmt.Sprintf(format, a...), 300)
		if _, again := seen[what]; !again {
			seen[what], v.Timeline = len(v.Timeline), append(v.Timeline, Moment{Time: at, What: what})
		}
		v.Timeline[seen[what]].Times++
	}
	for _, e := range events {
		switch {
		case e.Ending != nil:
			r, err := v.board.Run(e.Run)
			if err != nil {
				return err
			}
			v.count(r)
			mark(e.Time, "%s: %s", cmp.Or(r.Chore, r.Name()), strings.TrimSuffix(string(r.Outcome)+": "+r.Cause, ": "))
		case e.Hold != nil && !strings.Contains(e.Text, world.ErrDryRun.Error()): // the journal has those
			mark(e.Time, "%s: %s", strings.Replace(e.Type, ".", " ", 1), e.Text)
		case e.Type == task.TaskAdded:
			mark(e.Time, "task %d added: %s", e.Task, e.Spec.Title)
		case e.Type == "task.done" || e.Type == "task.blocked":
			mark(e.Time, "task %d %s: %s", e.Task, e.State.Status, e.Text)
		}
		if e.Type == task.HoldPlaced && e.Hold.Key == task.KeyBudget {
			v.found("budget."+string(e.Hold.Scope), "raise that cap, or give the crew less to do",
				"a budget is gone before midnight, at %s: %s", e.Time.Local().Format("Mon 15:04"), e.Text)
		}
	}
	journal, _ := os.ReadFile(v.stage.home.Path(world.JournalFile)) // nothing was withheld
	for line := range bytes.Lines(journal) {
		var w world.Withheld
		if json.Unmarshal(line, &w) == nil && !strings.HasPrefix(w.Would, "call the model") { // those have their runs' lines
			mark(w.Time, "would %s", w.Would)
		}
	}
	slices.SortStableFunc(v.Timeline, func(a, b Moment) int { return a.Time.Compare(b.Time) })
	return nil
}

func (v *verdict) count(r task.Run) {
	if r.Claimed.Before(v.From) { // it was live in the real home
		return
	}
	if name := loop.NameOf(r.Chore); name != "" {
		v.prechecks[name] = append(v.prechecks[name], r)
	}
	if r.Model != "" && r.Unfit == "" {
		v.Calls[r.Role]++
		v.CostUSD += r.Charge()
	}
}

// Print writes the result for a person.
func (r Result) Print(w io.Writer) error {
	var text strings.Builder
	for _, m := range r.Timeline {
		fmt.Fprintf(&text, "%s  %s", m.Time.Local().Format("Mon 15:04"), m.What)
		if m.Times > 1 {
			fmt.Fprintf(&text, " (%d times in all)", m.Times)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "\nTriggers: %s.\nExpected model calls: %s, for about $%.2f.\n", tally(r.Triggers), tally(r.Calls), r.CostUSD)
	if r.Stage != "" {
		fmt.Fprintf(&text, "The copy is in %s.\n", r.Stage)
	}
	if r.Findings.Err() == nil {
		text.WriteString("No findings.\n")
	}
	if _, err := io.WriteString(w, text.String()); err != nil {
		return err
	}
	return r.Findings.Print(w)
}

// tally reads like "5 (builder 3, judge 2)".
func tally(counts map[string]int) string {
	var parts []string
	sum := 0
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts, sum = append(parts, fmt.Sprint(name, " ", counts[name])), sum+counts[name]
	}
	return strings.TrimSuffix(fmt.Sprintf("%d (%s)", sum, strings.Join(parts, ", ")), " ()")
}
