package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/github"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

const (
	// maxUnmerged is how long a pull request is watched while it waits for a person.
	maxUnmerged = 14 * 24 * time.Hour
	// maxComments is how many comments one run of a task is given. The rest wait for the next.
	maxComments = 15
)

// A request is one look at a task's pull request.
type request struct {
	*landing
	hub  github.Client
	pull task.Pull
}

// A remoteError means that GitHub or the remote did not answer, which says nothing of the change.
type remoteError struct{ error }

// byPull takes the task's pull request one step further. Each step starts from what GitHub says,
// so it can be repeated after a kill.
func (l *landing) byPull(ctx context.Context) (task.Ending, error) {
	r := &request{landing: l, hub: github.Client{Project: l.project.GitHub, Secrets: l.Secrets}}
	if l.Task.Pull != nil {
		r.pull = *l.Task.Pull
	}
	misses := r.pull.Misses
	r.pull.Misses = 0
	e, err := r.look(ctx)
	remote, missed := errors.AsType[remoteError](err)
	switch {
	case !missed:
		return e, err
	case ctx.Err() != nil:
		return e, finding{task.Ending{Outcome: task.OutStopped, Cause: "it was stopped"}}
	case r.pull.Number != 0 && misses+1 < maxMisses && fault.Code(remote.error) != fault.ExitConfig:
		r.pull.Misses = misses + 1
		return r.end(task.OutPassed, "GitHub gave no answer: %v", err), nil
	}
	return task.Ending{Outcome: task.OutWaiting, Cause: task.Clip(err.Error(), 600)}, nil
}

func (r *request) look(ctx context.Context) (e task.Ending, err error) {
	pr, err := r.current(ctx)
	if err != nil {
		return e, remoteError{err}
	}
	if r.pull.Halted { // saved at once, so that one unblocking reopens it once
		r.pull.Halted, r.pull.Since = false, world.Now().UTC()
		if err := r.save(); err != nil {
			return e, err
		}
	}
	switch {
	case pr.Merged:
		return r.merged(pr)
	case pr.State == "closed":
		return r.halt("it was closed without merging; unblocking the task reopens it"), nil
	case pr.Number == 0 || !r.pull.Shows(r.Task.Commit):
		return r.publish(ctx)
	}
	comments, err := r.hub.Comments(ctx, pr.Number)
	if err != nil {
		return e, remoteError{err}
	}
	comments = slices.DeleteFunc(comments, func(c github.Comment) bool { return slices.Contains(r.pull.Heard, c.ID) })
	switch head := pr.Head.SHA; {
	case len(comments) > 0:
		return r.passOn(comments[:min(len(comments), maxComments)]), nil
	case head == r.pull.Prior && !overdue(r.project.Project, r.pull.Watch, world.Now()):
		return r.await("GitHub has yet to show the last push"), nil
	case head != r.pull.Commit:
		return r.handOver("someone else has pushed to it, so it is yours to merge"), nil
	case pr.Mergeable != nil && !*pr.Mergeable:
		return r.conflicting(ctx)
	}
	return r.weigh(ctx)
}

// current is the task's pull request, or the zero Pull. It is sought by its branch too, since a
// kill may have come between opening it and recording that.
func (r *request) current(ctx context.Context) (pr github.Pull, err error) {
	if r.pull.Number == 0 {
		if r.pull.Number, err = r.hub.Find(ctx, r.branch()); r.pull.Number == 0 {
			return pr, err
		}
	}
	if pr, err = r.hub.Pull(ctx, r.pull.Number); err != nil {
		return pr, err
	}
	if r.pull.URL = pr.URL; r.pull.Halted && pr.State == "closed" && !pr.Merged {
		if pr, err = r.hub.Reopen(ctx, pr.Number); err != nil {
			return pr, err
		}
	}
	return pr, nil
}

// weigh acts on the CI of the head.
func (r *request) weigh(ctx context.Context) (e task.Ending, err error) {
	now := world.Now().UTC()
	ci, err := r.hub.Look(ctx, &r.pull.Watch, now)
	switch {
	case err != nil:
		return e, remoteError{err}
	case len(ci.Failed) > 0:
		e = r.end(task.OutRed, "CI failed on %.10s", r.pull.Commit)
		e.Evidence = r.hub.Evidence(ctx, ci.Failed)
		return e, nil
	case ci.Pending != "" && overdue(r.project.Project, r.pull.Watch, now):
		return r.handOver(fmt.Sprintf("CI gave no result in %s (%s), so it is yours to merge", r.project.CIPatience(), ci.Pending)), nil
	case ci.Pending != "":
		return r.await("it waits for CI; " + ci.Pending), nil
	case !r.project.AutoMerge:
		return r.handOver("CI is green; merge it, or comment on it"), nil
	}
	if err := r.save(); err != nil { // a cancelled task is not merged
		return e, err
	}
	if refusal, err := r.hub.Merge(ctx, r.pull.Number, r.pull.Commit); err != nil {
		return e, remoteError{err}
	} else if refusal != "" {
		return r.handOver("CI is green, but GitHub refuses the merge: " + refusal), nil
	}
	pr, err := r.hub.Pull(ctx, r.pull.Number)
	if err != nil {
		return e, remoteError{err}
	} else if !pr.Merged {
		return r.await("GitHub has yet to show the merge"), nil
	}
	return r.merged(pr)
}

// passOn makes notes of the owner's comments, in the transaction that marks them as heard.
func (r *request) passOn(comments []github.Comment) task.Ending {
	var notes []task.Event
	for _, c := range comments {
		r.pull.Heard = append(r.pull.Heard, c.ID)
		notes = append(notes, task.Event{Type: task.TaskNoted, Actor: home.Owner, Task: r.Task.ID, Role: r.Task.Role, Text: task.Clip(c.Text, 6_000)})
	}
	r.AtEnd = func(tx *board.Tx) error {
		tx.Events = append(tx.Events, notes...)
		return nil
	}
	r.pull.Yours, r.pull.Why = false, ""
	return r.end(task.OutRejected, "the owner commented; act on the newest notes")
}

func (r *request) await(what string) task.Ending {
	r.pull.Yours, r.pull.Why = false, ""
	return r.end(task.OutPassed, "%s", what)
}

func (r *request) handOver(why string) task.Ending {
	if world.Now().Sub(r.pull.Since) > maxUnmerged {
		return r.halt("nobody has merged it in 14 days; unblocking the task has it watched again")
	}
	r.pull.Yours, r.pull.Why = true, why
	return r.end(task.OutPassed, "%s", why)
}

func (r *request) halt(why string) task.Ending {
	r.pull.Halted, r.pull.Yours, r.pull.Why = true, false, ""
	return r.end(task.OutBlocked, "%s", why)
}

func (r *request) end(o task.Outcome, format string, a ...any) task.Ending {
	return task.Ending{Outcome: o, Pull: &r.pull, Cause: fmt.Sprintf("pull request (%s): ", r.pull.URL) + fmt.Sprintf(format, a...)}
}
