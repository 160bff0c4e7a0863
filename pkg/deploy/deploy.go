// Package deploy runs a project's own deploy command on one exact commit, which has landed, is
// green and has the owner's approval; then its health check, and its rollback on failure.
//
// A project has one release at a time, kept on the board. A tick queues it and claims its runs
// (tick.go). A run first makes sure of the commit, and asks the owner unless they have approved.
// Each command's stage is committed before the command starts, and only a queued release is ever
// given a run. So a crash leaves a record of what may have happened, and nothing is repeated.
// The commands' output goes to the owner and the run's log, never to the board, which agents read.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/land"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// A shipping is one run of a project's release.
type shipping struct {
	*run.Wrapper
	task.Shipment
	project run.Project
	cell    run.Cell
	// output is the end of what the commands that failed printed.
	output string
}

var errStopped = errors.New("it was stopped")

// Step does what is next for the release of the run's project.
func Step(ctx context.Context, w *run.Wrapper) task.Ending {
	s := &shipping{Wrapper: w}
	var err error
	if s.Shipment, err = w.Board.Shipment(w.Run.Project); err != nil {
		return run.Failed(err)
	}
	e, err := s.carryOut(ctx)
	switch {
	case errors.Is(err, errStopped): // before any command: it stays as it is
		return s.endWith(task.OutStopped, "no command had run", func(tx *board.Tx, now *task.Shipment) error {
			tx.Ship(*now, "stopped", now.Summary())
			return nil
		})
	case err != nil:
		return s.conclude(task.OutRefused, task.Withheld, err.Error())
	}
	return e
}

// carryOut returns an error only while no command has run.
func (s *shipping) carryOut(ctx context.Context) (e task.Ending, err error) {
	if s.Stage != task.Queued {
		return e, errStopped
	}
	if s.project, err = run.OpenProject(s.Crew, s.Project); err != nil {
		return e, err
	}
	commit, err := s.project.Git.Landed(s.Commit)
	if err != nil {
		return e, err
	}
	s.Commit = commit
	switch red, err := land.Passes(ctx, s.Wrapper, s.project, commit); {
	case err != nil:
		return e, err
	case red != nil && red.Outcome == task.OutStopped:
		return e, errStopped
	case red != nil:
		s.output = red.Evidence
		return e, errors.New(red.Cause)
	}
	switch green, _, err := land.CIGreen(s.Board, s.project.Project, commit); {
	case err != nil:
		return e, err
	case !green && s.AwaitsCI:
		return e, errors.New("its CI is not green")
	case !green:
		return s.awaitCI()
	case !s.Approved:
		return s.endWith(task.OutWaiting, "the owner is asked", s.ask), nil
	}
	if err := s.prepare(ctx); err != nil {
		return e, err
	}
	return s.deploy(ctx)
}

// awaitCI has the commit watched, or looked at again: it may be the owner's own, or have been run again since it failed.
func (s *shipping) awaitCI() (task.Ending, error) {
	tip, err := s.project.Git.Tip()
	return s.endWith(task.OutWaiting, "it waits for CI", func(tx *board.Tx, now *task.Shipment) error {
		now.AwaitsCI = true
		if err := tx.Stage(now, task.Queued, "it waits for CI"); err != nil {
			return err
		}
		return land.WatchCI(tx, s.project.Project, s.Commit, s.Commit == tip)
	}), err
}

// ask puts the proposal, which shows all that will be run.
func (s *shipping) ask(tx *board.Tx, now *task.Shipment) (err error) {
	p := s.project
	text := fmt.Sprintf("Deploy %s at %.10s?\n\nIt has landed, and is green.", p.Name, s.Commit)
	if s.Live != "" {
		text += fmt.Sprintf(" It replaces %.10s.", s.Live)
	}
	text += fmt.Sprintf("\n\ndeploy: %q\nhealth: %q\nrollback: %q\nsecrets: %q", s.Command, p.Health, p.Rollback, strings.Join(p.DeploySecrets, " "))
	if s.Shipment.Task != 0 {
		t, err := tx.Task(s.Shipment.Task)
		if err != nil {
			return err
		}
		text += fmt.Sprintf("\n\n%s says of task %d:\n%s", t.Role, t.ID, charter.Quote(task.Clip(cmp.Or(t.Summary, t.Title), 1500)))
	}
	now.Question, err = tx.Put(task.Question{
		Text: text, Options: []string{task.Approve, task.Decline}, Asker: task.Crew, Project: p.Name,
		Proposal: &task.Proposal{Kind: desk.DeployKind, Name: p.Name, Values: map[string][]string{"commit": {s.Commit}}},
	})
	if err != nil {
		return err
	}
	return tx.Stage(now, task.Asked, "")
}

// update changes the release as it is on the board now, or returns errStopped if the owner has cancelled it.
func (s *shipping) update(tx *board.Tx, change func(*board.Tx, *task.Shipment) error) error {
	now, err := tx.Shipment(s.Project)
	if err != nil {
		return err
	}
	if now.Stage != s.Stage || !now.Since.Equal(s.Since) || now.Stage != task.Queued && !now.Stage.UnderWay() {
		return errStopped
	}
	now.Commit, now.Run = s.Commit, s.Wrapper.Run.ID
	err = change(tx, &now)
	s.Shipment = now
	return err
}

// endWith is the run's ending, with a change that commits together with it.
func (s *shipping) endWith(outcome task.Outcome, cause string, change func(*board.Tx, *task.Shipment) error) task.Ending {
	s.AtEnd = func(tx *board.Tx) error {
		if err := s.update(tx, change); !errors.Is(err, errStopped) {
			return err
		}
		return nil
	}
	return task.Ending{Outcome: outcome, Cause: cause, Commit: s.Commit}
}

// conclude ends the run and its release.
func (s *shipping) conclude(outcome task.Outcome, stage task.Stage, reason string) task.Ending {
	return s.endWith(outcome, reason, func(tx *board.Tx, now *task.Shipment) error { return finish(tx, now, stage, reason, s.output) })
}

// finish ends a release, and tells the owner what is known.
func finish(tx *board.Tx, s *task.Shipment, stage task.Stage, reason, output string) error {
	if stage == task.Deployed {
		s.Live = s.Commit
	}
	if err := tx.Stage(s, stage, reason); err != nil {
		return err
	}
	body := s.Summary() + ".\n\n"
	if stage != task.Deployed {
		if s.Live != "" {
			body += fmt.Sprintf("The last good deploy was %.10s. ", s.Live)
		}
		body += fmt.Sprintf("Nothing is tried again by itself; `crew deploy start --project %s` does that.\n\n", s.Project)
	}
	body += strings.TrimLeft(fmt.Sprintf("%s\n\n`crew logs %d` has the output.", strings.TrimSpace(output), s.Run), "\n")
	tx.Mail = append(tx.Mail, task.Letter{
		From: task.Crew, To: task.ByOwner, Project: s.Project, Subject: task.Clip(s.Summary(), 160), Body: body,
		Urgent: stage != task.Deployed && stage != task.Withheld,
	})
	return nil
}
