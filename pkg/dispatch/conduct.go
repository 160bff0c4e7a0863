package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/brief"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// conductor returns the Conductor's run, which takes no slot, or why it cannot be asked.
func (v *View) conductor() (task.Run, *Wait) {
	r := v.next(task.Task{Spec: task.Spec{Role: home.Conductor}, State: task.State{Status: task.Open}})
	r.Step, r.Claimed = task.StepConduct, v.Now
	wait := v.heldWait(r)
	if slices.ContainsFunc(v.Live, func(live task.Run) bool { return live.Step == task.StepConduct }) {
		wait = byCrew("it is answering already")
	}
	if wait == nil {
		r.Reserve, wait = v.reserve(r, 0)
	}
	return r, wait
}

// Summarise gathers what the Conductor is shown. Each role's best tasks come in turn, so that
// one role's backlog does not crowd out the choice.
func Summarise(c *home.Crew, b *board.Board) (s brief.Summary, err error) {
	v, err := Look(c, b, world.Now())
	if err != nil {
		return s, err
	}
	s = brief.Summary{Now: v.Now, Slots: c.Slots}
	for _, r := range v.Live {
		if !r.Apart {
			s.Live = append(s.Live, brief.Beat{Run: r, Heard: run.Heard(c.Home, r)})
		}
	}
	q, err := v.queue(b, brief.MaxRanked)
	if err != nil {
		return s, err
	}
	turn, turns := map[int64]int{}, map[string]int{}
	for _, t := range q.Ready {
		if r := v.next(t); r.Apart || cmp.Or(v.heldWait(r), v.orderWait(t, r)) != nil {
			continue
		}
		if turns[t.Role] == 0 {
			record, err := recordOf(b, t.Role)
			if s.Roles = append(s.Roles, record); err != nil {
				return s, err
			}
		}
		turns[t.Role]++
		turn[t.ID], s.Ready = turns[t.Role], append(s.Ready, t)
	}
	slices.SortStableFunc(s.Ready, func(a, b task.Task) int { return turn[a.ID] - turn[b.ID] })
	return s, nil
}

func recordOf(b *board.Board, role string) (brief.Record, error) {
	runs, err := b.Recent(role, "", 20)
	record := brief.Record{Role: role, Runs: len(runs)}
	for _, r := range runs {
		record.Usual += time.Duration(r.Seconds*float64(time.Second)) / time.Duration(len(runs))
		if r.Outcome == task.OutTimeout {
			record.Timeouts++
		}
	}
	return record, err
}

// Conduct is the Conductor's step: one question, no tools, and picks that code has checked.
func Conduct(ctx context.Context, w *run.Wrapper) task.Ending {
	s, err := Summarise(w.Crew, w.Board)
	if err != nil {
		return run.Failed(err)
	}
	question, shown := s.Text()
	if len(shown) == 0 {
		return task.Ending{Outcome: task.OutDone, Usage: task.Unbilled()}
	}
	result, err := w.Ask(ctx, question, brief.PicksSchema)
	if err != nil {
		return run.Failed(err)
	}
	e := w.Ending(result)
	if e.Outcome != "" {
		return e
	}
	e.Outcome = task.OutDone
	if e.Picks, err = validPicks(result.Structured, shown); err != nil {
		e.Outcome, e.Cause = task.OutFailed, "its answer is invalid: "+err.Error()
	}
	return e
}

// validPicks takes an answer whole or not at all.
func validPicks(answer json.RawMessage, shown []task.Task) ([]task.Pick, error) {
	var parsed struct{ Picks []task.Pick }
	if err := json.Unmarshal(answer, &parsed); err != nil || len(parsed.Picks) == 0 {
		return nil, fmt.Errorf("%q holds no picks", cli.Line(string(answer), 100))
	}
	left := slices.Clone(shown)
	for i, p := range parsed.Picks {
		at := slices.IndexFunc(left, func(t task.Task) bool { return t.ID == p.Task })
		if at < 0 {
			return nil, fmt.Errorf("task %d is not ready, or is picked twice", p.Task)
		}
		if left[at].Role != p.Agent {
			return nil, fmt.Errorf("task %d is for %s, not %q", p.Task, left[at].Role, cli.Line(p.Agent, 64))
		}
		left, parsed.Picks[i].Reason = slices.Delete(left, at, at+1), cli.Line(p.Reason, 200)
	}
	return parsed.Picks, nil
}
