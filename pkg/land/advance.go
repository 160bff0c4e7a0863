package land

import (
	"errors"
	"fmt"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// intend records or withdraws the intent. It is the fence: a task that was cancelled gets no
// intent, and one that has an intent cannot be cancelled.
func (l *landing) intend(intent *task.Intent) error {
	return l.record("intent", func(t *task.Task) { t.Intent = intent })
}

// record changes the task's state, unless the task is no longer this run's to land.
func (l *landing) record(what string, change func(*task.Task)) error {
	return l.Board.Update(l.Actor(), func(tx *board.Tx) error {
		t, err := tx.Task(l.Task.ID)
		if err != nil {
			return err
		}
		if t.Run != l.Run.ID || t.Status != task.Landing {
			return finding{task.Ending{Outcome: task.OutStopped, Cause: "its task is " + string(t.Status)}}
		}
		change(&t)
		tx.Move(&t, t.Status, what, "")
		return nil
	})
}

func (l *landing) advance(move task.Intent) error {
	move.At, move.Run = time.Now(), l.Run.ID
	if err := l.intend(&move); err != nil {
		return err
	}
	err := l.project.Git.Advance(move.Old, move.New)
	if _, overlap := errors.AsType[*git.Overlap](err); overlap || errors.Is(err, git.ErrMoved) { // git touched nothing
		if failed := l.intend(nil); failed != nil {
			return failed
		}
	}
	return err
}

// recoverFrom settles a move that an earlier run began, and reports whether that landed the task.
func (l *landing) recoverFrom(intent task.Intent) (landed bool, err error) {
	cut, err := l.Board.Run(intent.Run)
	if err != nil {
		return false, err
	}
	ended := time.Now()
	if cut.Ending != nil {
		ended = ended.Add(cut.Ended.Sub(world.Now()))
	}
	if err := l.project.Git.Recover(intent.Old, intent.New, intent.At, ended); err != nil {
		return false, err
	}
	if landed, err = l.project.Git.Contains(intent.New); landed && !intent.Follows || err != nil {
		return landed, err
	}
	return false, l.intend(nil)
}

// finish does what follows a move of the branch. It may be repeated after a crash.
func (l *landing) finish(commit string) (task.Ending, error) {
	if err := l.project.Git.Pack(); err != nil { // it only keeps clones quick
		cli.Warn("crew-land", err)
	}
	var unsettled error
	if p := l.project.Resolve(l.project.Git.Files(commit)); l.project.Gate == home.Auto && p.Gate != home.Auto {
		unsettled = l.Crew.SettleGate(p.Name, p.Setup, p.Gate)
	}
	e := task.Ending{Outcome: task.OutLanded, Commit: commit}
	if unsettled != nil { // the gate is then found anew each time, which is no reason to undo the landing
		e.Cause = unsettled.Error()
	}
	if l.project.PullRequests {
		return e, nil
	}
	return e, Push(l.Board, l.project.Project)
}

// PushScope is held while a project's branch cannot be pushed.
func PushScope(project string) task.Scope { return task.Scope("push:" + project) }

// Push pushes a project's branch, where that is configured, and has its CI watched. A failure is an
// incident and no error: the work has landed, and the next landing or the guardian pushes again.
func Push(b *board.Board, p home.Project) error {
	if p.Push == "" {
		return nil
	}
	commit, failure := p.Repository().Push(p.Push)
	return b.Update("crew-land", func(tx *board.Tx) error {
		if failure != nil {
			return tx.Raise(task.Hold{
				Scope: PushScope(p.Name), Key: task.KeyFinding, Who: task.ByOwner, Incident: true,
				Reason: fmt.Sprintf("%s has landed work that is not pushed: %v", p.Name, failure),
			}, "")
		}
		tx.Events = append(tx.Events, task.Event{Type: "land.pushed", Text: p.Branch + " of " + p.Name})
		return errors.Join(tx.Clear(PushScope(p.Name), task.KeyFinding), WatchCI(tx, p, commit, true))
	})
}
