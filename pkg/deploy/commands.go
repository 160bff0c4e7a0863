package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// The pace of the health check's tries.
const (
	tryTimeout = 30 * time.Second
	tryEvery   = time.Second
)

// prepare does all that can fail with nothing deployed. The setup has the gate's secrets, and not the deploy's.
func (s *shipping) prepare(ctx context.Context) (err error) {
	p := s.project.Resolve(s.project.Git.Files(s.Commit))
	if err := world.Outbound("deploy " + p.Name); err != nil {
		return err
	}
	if _, err := s.Secrets.Grant("the deploy of "+p.Name, p.DeploySecrets); err != nil {
		return err
	}
	env := []string{"CREW_PROJECT=" + p.Name, "CREW_COMMIT=" + s.Commit, "CREW_PREVIOUS=" + s.Live}
	if s.cell, err = s.DeployCell(p, env); err != nil {
		return err
	}
	if err := s.cell.Fresh().Clone(p.Git); err != nil {
		return err
	}
	if err := s.cell.Fresh().Reset(s.Commit); err != nil {
		return err
	}
	return s.shell(ctx, p, "setup", p.Setup)
}

// deploy returns an error only if the deploy command was never started.
func (s *shipping) deploy(ctx context.Context) (task.Ending, error) {
	if ctx.Err() != nil {
		return task.Ending{}, errStopped
	}
	if err := s.enter(task.Deploying, ""); err != nil {
		return task.Ending{}, err
	}
	failure := s.command(ctx, "deploy", s.Command, s.project.DeployTimeout.Duration)
	if failure == nil {
		_ = s.enter(task.Checking, "") // unrecorded, a crash is only reported less exactly
		failure = s.check(ctx)
	}
	switch {
	case failure == nil && s.project.Health == "":
		return s.conclude(task.OutDone, task.Deployed, "it has no health check"), nil
	case failure == nil:
		s.output = ""
		return s.conclude(task.OutDone, task.Deployed, ""), nil
	case errors.Is(failure, errStopped):
		return s.conclude(task.OutStopped, task.Unknown, known(s.Shipment, "it was stopped")), nil
	case s.project.Rollback == "":
		return s.conclude(task.OutFailed, task.Broken, failure.Error()+", and there is no rollback"), nil
	}
	return s.rollBack(ctx, failure.Error()), nil
}

func (s *shipping) rollBack(ctx context.Context, cause string) task.Ending {
	why := s.output
	_ = s.enter(task.RollingBack, cause) // a board that cannot be written is no reason to leave a bad release up
	failure := s.command(ctx, "rollback", s.project.Rollback, s.project.DeployTimeout.Duration)
	if failure == nil {
		failure = s.check(ctx)
	}
	switch {
	case failure == nil:
		s.output = why
		return s.conclude(task.OutFailed, task.RolledBack, cause)
	case errors.Is(failure, errStopped):
		return s.conclude(task.OutStopped, task.Unknown, known(s.Shipment, "it was stopped"))
	}
	s.output = why + "\n" + s.output
	return s.conclude(task.OutFailed, task.Broken, fmt.Sprintf("%s; then, on rolling back, %v", cause, failure))
}

// enter commits a stage before its command starts.
func (s *shipping) enter(stage task.Stage, reason string) error {
	was := s.Shipment
	err := s.Board.Update(s.Actor(), func(tx *board.Tx) error {
		return s.update(tx, func(tx *board.Tx, now *task.Shipment) error { return tx.Stage(now, stage, reason) })
	})
	if err != nil {
		s.Shipment = was
	}
	return err
}

// check tries the health check until it passes, since a service may take a while to come up.
func (s *shipping) check(ctx context.Context) (failure error) {
	patience, cancel := context.WithTimeout(ctx, s.project.HealthTimeout.Duration)
	defer cancel()
	_ = world.Poll(patience, tryEvery, func() (bool, error) { // the last try says how it ended
		failure = s.command(ctx, "health check", s.project.Health, tryTimeout)
		return failure == nil, nil
	})
	if failure != nil && ctx.Err() != nil {
		return errStopped
	}
	return failure
}

// command runs one of the three commands, with the deploy's secrets and folders in place of the gate's.
func (s *shipping) command(ctx context.Context, name, script string, timeout time.Duration) error {
	p := home.Project{Name: s.Project, Secrets: s.project.DeploySecrets, Writable: s.project.DeployWritable, GateTimeout: timeout}
	return s.shell(ctx, run.Project{Project: p}, name, script)
}

func (s *shipping) shell(ctx context.Context, p run.Project, name, script string) error {
	exit, output, err := s.Shell(ctx, s.cell, p, run.GateLog, script)
	switch {
	case exit.Stopped:
		return errStopped
	case err != nil:
		return fmt.Errorf("the %s: %w", name, err)
	case !exit.OK():
		s.output = output
		return fmt.Errorf("the %s %s", name, exit)
	}
	return nil
}

// known says what can be told of a release whose run ended in the middle.
func known(s task.Shipment, how string) string {
	switch s.Stage {
	case task.Checking:
		return how + " after the deploy command had succeeded; its health is unknown, and nothing was rolled back"
	case task.RollingBack:
		return s.Reason + ", and " + how + " during the rollback; either version may be live"
	}
	return how + " during the deploy command; all, part or none of it may be live, and nothing was rolled back"
}
