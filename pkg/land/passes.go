package land

import (
	"context"
	"errors"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// Passes runs the gate on a commit of the branch, in the run's disposable checkout, unless its
// tree has passed before. It returns nil if it does, and otherwise how the gate ended.
func Passes(ctx context.Context, w *run.Wrapper, p run.Project, commit string) (_ *task.Ending, err error) {
	switch p = p.Resolve(p.Git.Files(commit)); p.Gate {
	case "":
		return nil, nil
	case home.Auto:
		return &task.Ending{Outcome: task.OutRed, Cause: "the project has no test command"}, nil
	}
	l := &landing{Wrapper: w, project: p}
	if l.cell, err = w.Cell(w.Disposable()); err != nil {
		return nil, err
	}
	if err := l.clone(); err != nil {
		return nil, err
	}
	if err := l.cell.Fresh().Reset(commit); err != nil {
		return nil, err
	}
	tree, err := l.cell.Fresh().Tree()
	if err != nil {
		return nil, err
	}
	red, err := l.test(ctx, p, fingerprint(p, tree), time.Time{})
	if stopped, ok := errors.AsType[finding](err); ok {
		return &stopped.Ending, nil
	} else if red == nil {
		return nil, err
	}
	return &red.Ending, err
}
