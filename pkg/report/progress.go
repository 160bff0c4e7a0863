package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Progress follows the ledger from the moment that it was made.
type Progress struct {
	board *board.Board
	began time.Time
	seen  int64
	done  []int64
	total board.Total
}

// Follow starts at the board's newest event.
func Follow(b *board.Board) (*Progress, error) {
	seq, err := b.LastSeq()
	return &Progress{board: b, began: world.Now(), seen: seq}, err
}

// Print writes a line for each new event that a person would want to see.
func (g *Progress) Print(w io.Writer) error {
	events, err := g.board.History(board.EventFilter{After: g.seen})
	if err != nil {
		return err
	}
	p := page{w: w}
	for _, e := range events {
		line, err := g.line(e)
		if err != nil {
			return err
		}
		g.seen = e.Seq
		if line != "" {
			p.say("%s  %s", e.Time.Local().Format(time.TimeOnly), line)
		}
	}
	return nil // a closed terminal is no reason to stop the work
}

func (g *Progress) line(e task.Event) (string, error) {
	about := func(who, text string) string {
		if e.Task == 0 {
			return fmt.Sprintf("%-9s %-9s %s", "", who, text)
		}
		return fmt.Sprintf("%-9s %-9s %s", fmt.Sprint("task ", e.Task), who, text)
	}
	switch {
	case e.Type == task.TaskAdded:
		return about(e.Actor, "filed for "+e.Role+": "+cli.Line(e.Spec.Title, 80)), nil
	case e.Type == "task.done":
		g.done = append(g.done, e.Task)
	case e.Type == "task.blocked":
		return about("", "is blocked: "+cli.Line(e.Text, 200)), nil
	case e.Type == task.HoldPlaced && e.Hold.Key == task.KeyBackoff:
		return about("", fmt.Sprintf("%s waits %s before its next attempt", strings.Replace(string(e.Hold.Scope), ":", " ", 1), span(e.Hold.Until.Sub(e.Time)))), nil
	case e.Type == task.HoldPlaced && e.Hold.Who == task.ByClock:
		return about("", cli.Line(e.Text, 400)+" (until "+Clock(e.Hold.Until)+")"), nil
	case e.Type == task.HoldPlaced && e.Hold.Key != task.KeyUntil:
		return about("", cli.Line(e.Text, 400)), nil
	case e.Type == task.HoldLifted && e.Hold.Incident:
		return about("", "over: "+cli.Line(e.Text, 200)), nil
	case e.Type == "run.started":
		return about(e.Role, fmt.Sprintf("started run %d", e.Run)), nil
	case e.Ending != nil:
		r, err := g.board.Run(e.Run)
		if err != nil || !r.Step.ByAgent() {
			return about(cmp.Or(r.Chore, string(r.Step)), Outcome(r)), err
		}
		g.total = g.total.Plus(board.TotalOf(r))
		return about(e.Role, Outcome(r)), nil
	}
	return "", nil
}

// Summary writes what was done since Follow, what it cost, and what is left.
func (g *Progress) Summary(w io.Writer, c *home.Crew) error {
	s, err := StatusOf(c, g.board)
	if err != nil {
		return err
	}
	var landed, goals []string
	for _, id := range g.done {
		t, err := g.board.Task(id)
		if err != nil {
			return err
		}
		if t.Landed != "" {
			landed = append(landed, fmt.Sprintf("%.10s  task %d: %s", t.Landed, t.ID, cli.Line(t.Title, 80)))
		} else if t.Kind == task.Goal {
			goals = append(goals, strings.TrimSpace(t.Title+"\n"+task.Clip(t.Summary, 2000)))
		}
	}
	p := page{w: w}
	p.say("%s done and %d landed in %s; %s, %s.", count(len(g.done), "task"), len(landed),
		span(s.Time.Sub(g.began)), count(g.total.Runs, "agent run"), g.total.Dollars())
	p.say("The board: %s.", s.Counts())
	p.block("Landed", strings.Join(landed, "\n"))
	p.block("Goals checked", strings.Join(goals, "\n\n"))
	s.troubles(&p)
	if s.Tasks[task.Open]+s.Tasks[task.Review]+s.Tasks[task.Landing] > 0 {
		p.say("\n`crew dispatch --explain` says what each unfinished task waits for.")
	}
	return p.err
}
