// Package land is the only code that moves a project's main branch.
//
// A check and a landing do the same in a disposable checkout: merge the task's commit onto the
// branch as one commit, refuse it if it is empty, outside the role's paths or holds debris, and
// run the gate on the result. A landing then records its intent on the board, fast-forwards the
// owner's branch and pushes. Dispatch starts one landing a project at a time.
//
// In a project that lands by pull request, a landing pushes that commit to a branch of its own
// instead, and later ones look at the pull request until it has merged (pull.go). The CI of the
// main branch is watched by a chore (chore.go).
package land

import (
	"context"
	"errors"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// maxMoves is how often one run starts over because the owner moved the branch under it.
const maxMoves = 3

// A landing is one run of a check or a landing.
type landing struct {
	*run.Wrapper
	project run.Project
	// work is the task's own checkout, and cell the disposable one.
	work, cell run.Cell
}

// A finding is an error that is about the change, and so is the run's ending.
type finding struct{ task.Ending }

func (f finding) Error() string { return f.Cause }

func refuse(cause string, details ...string) error {
	return finding{task.Ending{Outcome: task.OutRefused, Cause: cause, Evidence: task.Clip(strings.Join(details, "\n"), 4000)}}
}

// Step checks or lands the run's task, or watches a project's CI.
func Step(ctx context.Context, w *run.Wrapper) task.Ending {
	if w.Run.Step == task.StepChore {
		return watchBranch(ctx, w)
	}
	l := &landing{Wrapper: w}
	ending, err := l.carryOut(ctx)
	if f, ok := errors.AsType[finding](err); ok {
		return f.Ending
	}
	if overlap, ok := errors.AsType[*git.Overlap](err); ok {
		return task.Ending{Outcome: task.OutWaiting, Cause: overlap.Error()}
	}
	switch {
	case fault.Code(err) == fault.ExitConfig:
		return run.Unfit(task.ProjectScope(w.Task.Project), err)
	case err != nil:
		return run.Failed(err)
	}
	return ending
}

func (l *landing) carryOut(ctx context.Context) (e task.Ending, err error) {
	if l.project, err = run.OpenProject(l.Crew, l.Task.Project); err != nil {
		return e, err
	}
	if l.work, err = l.Cell(l.Crew.WorkDir(l.Task.ID)); err != nil {
		return e, err
	}
	if l.cell, err = l.Cell(l.Disposable()); err != nil {
		return e, err
	}
	if intent := l.Task.Intent; intent != nil {
		if landed, err := l.recoverFrom(*intent); err != nil {
			return e, err
		} else if landed {
			return l.finish(intent.New)
		}
	}
	for range maxMoves {
		if e, err = l.try(ctx); !errors.Is(err, git.ErrMoved) {
			break
		}
	}
	return e, err
}

func (l *landing) try(ctx context.Context) (e task.Ending, err error) {
	lands := l.Run.Step == task.StepLand && (l.Task.Approver != "" || l.project.Review == "")
	if lands && l.project.PullRequests {
		return l.byPull(ctx)
	}
	m, err := l.merge()
	if err != nil {
		return e, err
	}
	if lands { // before any of the project's code has run here, and before the gate is waited for
		if err := l.project.Git.Fetch(l.cell.Fresh(), m.New); err != nil {
			return e, err
		}
		if err := l.project.Git.Ready(m.Old, m.New); err != nil {
			return e, err
		}
	}
	if err := l.gate(ctx, m); err != nil || !lands {
		return task.Ending{Outcome: task.OutPassed}, err
	}
	if err := l.advance(task.Intent{Old: m.Old, New: m.New}); err != nil {
		return e, err
	}
	return l.finish(m.New)
}
