package run

import (
	"context"
	"fmt"
	"os"
	"slices"

	"nightcrew/pkg/brief"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

// prepare makes the checkout, or brings it up to date, and runs the project's setup in it.
// A setup that fails is for the agent to know of: its own last change may be the cause.
func (w *Wrapper) prepare(ctx context.Context, cell Cell, b *brief.Brief) error {
	if w.Task.Project == "" {
		return os.MkdirAll(cell.Dir, 0o700)
	}
	p, err := OpenProject(w.Crew, w.Task.Project)
	if err != nil {
		return err
	}
	switch {
	case w.Run.Step == task.StepReview:
		err = w.checkOutForReview(cell, p, b)
	case cell.Exists():
		if _, err = w.save(cell); err == nil { // the last run may have failed to
			b.Conflicts, err = cell.Update(p.Git)
			b.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(b.Conflicts, w.Task.Conflicted...))))
		}
	default:
		err = cell.Clone(p.Git)
	}
	if err != nil {
		return err
	}
	p = p.Resolve(p.Git.Files(p.Branch))
	b.Gate = p.Gate
	if role := w.Crew.Roles[w.Run.Role]; role.Runner == home.RunnerClaude && runner.OnlyCrewCommands(role.Tools) {
		return nil // it could not run what the setup installs
	}
	exit, output, err := w.Shell(ctx, cell, p, setupLog, p.Setup)
	if !exit.OK() {
		b.SetupFailed = output + "\n[it " + exit.String() + "]"
	}
	return err
}

func (w *Wrapper) checkOutForReview(cell Cell, p Project, b *brief.Brief) error {
	work, err := w.Cell(w.Crew.WorkDir(w.Task.ID))
	if err != nil {
		return err
	}
	fresh := cell.Fresh()
	if err := fresh.Clone(p.Git); err != nil {
		return err
	}
	if err := fresh.Switch(work.Checkout, w.Task.Commit); err != nil {
		return err
	}
	diff, whole, err := fresh.Diff(p.Git, brief.MaxDiff)
	if whole || err != nil {
		b.Diff = diff
		return err
	}
	b.Stat, err = fresh.Stat(p.Git)
	return err
}

func (w *Wrapper) save(cell Cell) (git.Saved, error) {
	p := w.Crew.Projects[w.Task.Project]
	return cell.Save(p.Repository(), w.Run.Role, fmt.Sprintf("Save run %d of %s", w.Run.ID, w.Task.Name()))
}
