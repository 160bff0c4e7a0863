package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/brief"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/memory"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Agent is the step of a role working on a task, or reviewing one.
func Agent(ctx context.Context, w *Wrapper) task.Ending {
	if w.Task.Kind == task.Loop {
		return w.perform(ctx)
	}
	dir := w.Crew.WorkDir(w.Task.ID)
	if w.Run.Step == task.StepReview {
		dir = w.Disposable()
	}
	cell, err := w.Cell(dir)
	if err != nil {
		return Unfit(task.Team, err)
	}
	return w.work(ctx, cell)
}

func (w *Wrapper) work(ctx context.Context, cell Cell) task.Ending {
	seat, err := w.seat(cell)
	if err != nil {
		return Unfit(task.RoleScope(w.Run.Role), err)
	}
	b, err := w.facts()
	if err != nil {
		return Failed(err)
	}
	if err := w.prepare(ctx, cell, &b); fault.Code(err) == fault.ExitConfig {
		return Unfit(task.ProjectScope(w.Task.Project), err)
	} else if err != nil {
		return Failed(err)
	}
	result, err := w.converse(ctx, seat, func(resumed bool) string { b.Resumed = resumed; return b.String() })
	if fault.Code(err) == fault.ExitConfig || errors.Is(err, world.ErrDryRun) {
		return Unfit(task.RoleScope(w.Run.Role), err)
	} else if err != nil {
		result.Failure, result.Cause = task.OutFailed, err.Error()
	}
	e := w.conclude(cell, result, b.Mail)
	e.Conflicted = b.Conflicts
	return e
}

// facts gathers what the board and the mailbox have for the brief.
func (w *Wrapper) facts() (b brief.Brief, err error) {
	b = brief.Brief{Crew: w.Crew, Run: w.Run, Task: w.Task}
	if w.Task.Epic != 0 {
		if b.Epic, err = w.Board.Task(w.Task.Epic); err != nil {
			return b, err
		}
	}
	var errs [7]error
	b.Needs, errs[0] = w.Board.Needs(w.Task.ID, brief.MaxNeeds)
	b.Runs, errs[1] = w.Board.RunsOf(w.Task.ID)
	b.Notes, errs[2] = w.Board.Notes(w.Task.ID)
	b.Mail, errs[3] = w.mail()
	if w.Task.Kind == task.Loop { // a loop depends on its own files alone
		return b, errors.Join(errs[:]...)
	}
	b.Open, errs[4] = w.Board.Questions(true, brief.MaxQuestions)
	b.Decided, errs[5] = w.Board.Questions(false, brief.MaxQuestions)
	b.Memory, errs[6] = memory.Section(w.Crew.Home, w.Run.Role, w.Task.Title+"\n"+task.Clip(w.Task.Body, 2000))
	return b, errors.Join(errs[:]...)
}

func (w *Wrapper) mail() ([]mail.Message, error) {
	if len(w.Run.Mail) == 0 {
		return nil, nil
	}
	entries, err := mail.Box(w.Crew.Mailbox(w.Run.Role)).Find(w.Run.Mail)
	if err != nil {
		return nil, err
	}
	return mail.Load(entries)
}

// conclude turns what the client did into the run's ending, and saves its files. The run's
// processes are gone. A verdict stands however the client ended after giving it.
func (w *Wrapper) conclude(cell Cell, result runner.Result, received []mail.Message) task.Ending {
	e := w.Ending(result)
	text := runner.RedactText(result.Text, w.Secrets)
	r, err := w.Board.Run(w.Run.ID)
	switch {
	case err != nil:
		e.Outcome, e.Cause = task.OutFailed, err.Error()
	case r.Verdict != nil:
		e.Outcome, e.Score = r.Verdict.Outcome, r.Verdict.Score
		if text = cmp.Or(text, r.Verdict.Text); result.Failure != "" {
			text = r.Verdict.Text
		}
	case e.Outcome != "":
	case w.Task.Kind.Talks() && w.Run.Step == task.StepWork && (text != "" || w.Run.Model == ""):
		e.Outcome, e.Evidence = task.OutDone, task.Clip(text, maxEvidence)
	default:
		e.Outcome, e.Cause, e.Evidence = task.OutNoProgress, "it ended without a verdict", task.Clip(text, maxEvidence)
		if len(result.Denied) > 0 {
			e.Cause += ", and was denied the tool " + strings.Join(result.Denied, ", ")
		}
	}
	if w.Run.Step == task.StepWork && w.Task.Project != "" && cell.Exists() {
		saved, err := w.save(cell)
		if e.Commit, e.Tree, e.Changed = saved.Commit, saved.Tree, saved.Changed; err != nil {
			e.Outcome, e.Cause = task.OutFailed, fmt.Sprintf("its files are still in %s, but not committed: %v", cell.Dir, err)
		}
	}
	if w.Run.Role == home.Chief { // its words go to the owner by mail; every run can read the board
		e.Evidence = ""
	}
	w.said = text
	if e.Outcome.Well() && w.Task.Kind == task.Mail && w.Run.Step == task.StepWork {
		w.AtEnd = func(tx *board.Tx) error { return w.answer(tx, received, text) }
	}
	return e
}
