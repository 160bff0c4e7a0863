package land

import (
	"context"
	"fmt"

	"nightcrew/pkg/board"
	"nightcrew/pkg/brief"
	"nightcrew/pkg/github"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// branch is the head of the task's pull request. The time keeps another home's tasks apart.
func (r *request) branch() string {
	return fmt.Sprintf("nightcrew/task-%d-%x", r.Task.ID, r.Task.Created.UnixMilli())
}

func (r *request) save() error {
	return r.record("pull", func(t *task.Task) { t.Pull = new(r.pull) })
}

// publish pushes the work as one gated commit on top of the remote's branch, and opens the pull
// request if there is none. It replaces only what an earlier landing of this task pushed.
func (r *request) publish(ctx context.Context) (e task.Ending, err error) {
	p := r.project
	base, err := r.follow()
	if err != nil {
		return e, err
	}
	old, err := p.Git.FetchTip(p.Push, r.branch())
	if err != nil {
		return e, remoteError{err}
	}
	if old != "" && old != r.pull.Commit && old != r.pull.Prior {
		return r.halt("someone else has pushed to it, and the task's new work would replace that; merge it, or take those commits off"), nil
	}
	m, err := r.merge()
	if err != nil {
		return e, err
	}
	if m.Old != base { // the pull request would publish the owner's commits too
		return e, r.apart()
	}
	if err := p.Git.Fetch(r.cell.Fresh(), m.New); err != nil {
		return e, err
	}
	if err := r.gate(ctx, m); err != nil {
		return e, err
	}
	r.pull.Watch = task.Watch{Commit: m.New, Since: world.Now().UTC()}
	r.pull.Work, r.pull.Base, r.pull.Prior, r.pull.Pushed = r.Task.Commit, base, old, false
	if err := r.save(); err != nil {
		return e, err
	}
	if err := p.Git.Replace(p.Push, r.branch(), old, m.New); err != nil {
		return e, remoteError{err}
	}
	r.pull.Pushed = true
	if err := r.save(); err != nil {
		return e, err
	}
	if r.pull.Number == 0 {
		body := fmt.Sprintf("Nightcrew task %d, by %s, who says:\n\n%s", r.Task.ID, r.Task.Role, brief.Fence(task.Clip(r.Task.Summary, 4000)))
		pr, err := r.hub.Open(ctx, r.branch(), p.Branch, task.Clip(r.Task.Title, 250), body)
		if err != nil {
			return e, remoteError{err}
		}
		r.pull.Number, r.pull.URL = pr.Number, pr.URL
	}
	return r.await("it waits for CI"), r.save()
}

// conflicting merges the work anew, which either finds the conflict or ends it. That is of use
// only once for each commit of the base.
func (r *request) conflicting(ctx context.Context) (task.Ending, error) {
	base, err := r.follow()
	if err != nil {
		return task.Ending{}, err
	} else if base == r.pull.Base {
		return r.weigh(ctx) // GitHub's word was about an earlier head
	}
	return r.publish(ctx)
}

// follow fast-forwards the owner's branch to the remote's, as a landing would, and returns the
// remote's commit. A branch that is only ahead stays as it is.
func (r *request) follow() (remote string, err error) {
	p := r.project
	if remote, err = p.Git.FetchTip(p.Push, p.Branch); err != nil {
		return "", remoteError{err}
	} else if remote == "" {
		return "", r.apart()
	}
	if has, err := p.Git.Contains(remote); has || err != nil {
		return remote, err
	}
	local, err := p.Git.Tip()
	if err != nil {
		return "", err
	}
	if forward, err := p.Git.Precedes(local, remote); err != nil {
		return "", err
	} else if !forward {
		return "", r.apart()
	}
	if err := r.advance(task.Intent{Old: local, New: remote, Follows: true}); err != nil {
		return "", err
	}
	return remote, r.intend(nil)
}

func (r *request) apart() error {
	return finding{task.Ending{Outcome: task.OutWaiting, Cause: fmt.Sprintf(
		"%s in %s has commits that the remote lacks; pull and push there, or move them to another branch", r.project.Branch, r.project.Repo)}}
}

// merged finishes the task, once the owner's branch holds the merge for its dependants to start from.
func (r *request) merged(pr github.Pull) (e task.Ending, err error) {
	tip, err := r.follow()
	if err != nil {
		return e, err
	}
	if has, err := r.project.Git.Contains(pr.MergeCommit); err != nil {
		return e, err
	} else if !has {
		return e, remoteError{fmt.Errorf("%s has merged as %.10s, which is not on the remote's %s", pr.URL, pr.MergeCommit, r.project.Branch)}
	}
	if r.pull.Work != r.Task.Commit || !r.pull.Pushed && pr.Head.SHA != r.pull.Commit || pr.Head.SHA == r.pull.Prior && r.pull.Prior != r.pull.Commit {
		return r.halt(fmt.Sprintf("it merged without the task's latest work, which stays in %s; end the task with `crew-board done %d`, and file the rest anew",
			r.work.Dir, r.Task.ID)), nil
	}
	// Merges are seen in any order, so only the tip can speak for the branch.
	r.AtEnd = func(tx *board.Tx) error { return WatchCI(tx, r.project.Project, tip, true) }
	return r.finish(pr.MergeCommit)
}
