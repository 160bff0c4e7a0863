package run

import (
	"os"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// end commits the ending and all that follows from it, unless the run has ended already.
func (w *Wrapper) end(e task.Ending) error {
	e.Cause, e.Evidence = runner.RedactText(e.Cause, w.Secrets), runner.RedactText(e.Evidence, w.Secrets)
	err := w.Board.Update(w.Actor(), func(tx *board.Tx) error {
		if err := w.load(w.Run.ID); err != nil || w.Run.Ending != nil {
			return err
		}
		if e.Ended = tx.Now; w.Run.Start != nil {
			e.Seconds = tx.Now.Sub(w.Run.Started).Seconds()
		}
		if w.Run.Model == "" {
			e.CostUSD = new(0.0)
		}
		w.Run.Ending = &e
		if w.Run.Verdict == nil && e.Outcome == task.OutDone && w.Task.Kind.Talks() {
			w.Run.Verdict = &task.Verdict{Outcome: e.Outcome, Text: e.Evidence}
		}
		rules, err := w.rules()
		tx.End(w.Task, w.Run, rules)
		if err == nil && w.AtEnd != nil {
			err = w.AtEnd(tx)
		}
		return err
	})
	if err == nil && w.afterEnd != nil {
		err = w.afterEnd()
	}
	if err == nil {
		err = w.tidy()
	}
	return err
}

func (w *Wrapper) rules() (rules task.Rules, err error) {
	c, t := w.Crew, w.Task
	rules = desk.Rules(c.Home, c.Settings)
	rules.Merges = t.Project != "" && len(c.Roles[t.Role].Owns) > 0
	rules.Reviewer, rules.Mender = c.Projects[t.Project].Review, c.Mender()
	if t.Kind == task.Loop { // only the owner can change what a loop asks for
		rules.Planner = ""
	}
	if t.Kind == task.Rescue {
		if rules.Origin, err = w.Board.Task(t.Origin); err != nil {
			return rules, err
		}
	}
	if w.Run.Outcome == task.OutDone && rules.Merges && !w.Run.Changed {
		parts, err := board.Collect(w.Board.Tasks(board.Filter{Epic: t.ID}))
		if err != nil {
			return rules, err
		}
		rules.PartLanded = slices.ContainsFunc(parts, func(part task.Task) bool { return part.Landed != "" })
	}
	if !w.Run.Outcome.Well() {
		if rules.Recent, err = w.Board.Recent(w.Run.Role, w.Run.Project, 30); err != nil {
			return rules, err
		}
	}
	rules.Holds, err = w.Board.Holds()
	return rules, err
}

// tidy removes the checkout of a task that is done, if all that it holds has landed.
func (w *Wrapper) tidy() error {
	if w.Task.ID == 0 {
		return nil
	}
	dir := w.Crew.WorkDir(w.Task.ID)
	if w.Task.Project == "" {
		_ = os.Remove(dir) // fails, as it should, unless the folder is empty
		return nil
	}
	t, err := w.Board.Task(w.Task.ID)
	unchanged := w.Run.Ending.Commit != "" && !w.Run.Changed
	if err == nil && t.Status == task.Done && (t.Landed != "" || unchanged) {
		return durable.RemoveTree(dir)
	}
	return err
}

// Unfit is the ending of a run that the set-up of its role or project kept from being tried.
func Unfit(scope task.Scope, err error) task.Ending {
	e := Failed(err)
	e.Unfit = scope
	return e
}

// Failed is the ending of a run that went wrong before it could spend anything.
func Failed(err error) task.Ending {
	return task.Ending{Outcome: task.OutFailed, Cause: task.Clip(err.Error(), 600), Usage: task.Unbilled()}
}
