package deploy

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/land"
	"nightcrew/pkg/task"
)

// Program is the wrapper of a deploy.
const Program = "crew-deploy"

const (
	// maxLost is how many runs of one release may die before any command has started.
	maxLost = 3
	// ciPatience is how long a release waits for CI. stale is the age at which a task's release is no longer offered.
	ciPatience = 6 * time.Hour
	stale      = 24 * time.Hour
)

// Chores moves each project's release on, and returns those that need a run. Where nothing is
// deployed it costs one query.
func Chores(c *home.Crew, tx *board.Tx) (chores []task.Chore, err error) {
	kept, err := tx.Shipments()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		p, s := c.Projects[name], task.Shipment{Project: name}
		if i := slices.IndexFunc(kept, func(s task.Shipment) bool { return s.Project == name }); i >= 0 {
			s = kept[i]
		} else if p.Deploy == "" {
			continue
		}
		last, err := tx.LastChore(s.Chore())
		if err != nil {
			return nil, err
		}
		if last.ID != 0 && last.Ending == nil {
			continue
		}
		if err := account(tx, &s, last); err != nil {
			return nil, err
		}
		if s.Stage != task.Queued {
			if err := take(tx, p, &s); err != nil {
				return nil, err
			}
		}
		if s.Stage == task.Queued {
			chore, err := choreOf(tx, p, s)
			if err != nil {
				return nil, err
			}
			chores = append(chores, chore)
		}
	}
	return chores, nil
}

func choreOf(tx *board.Tx, p home.Project, s task.Shipment) (task.Chore, error) {
	chore := task.Chore{
		Name: s.Chore(), Program: Program, Project: p.Name,
		Timeout: 3*p.GateTimeout + 2*(p.DeployTimeout.Duration+p.HealthTimeout.Duration+tryTimeout),
	}
	if !s.AwaitsCI {
		return chore, nil
	}
	_, pending, err := land.CIGreen(tx.Board, p, s.Commit)
	if pending {
		chore.Due = s.Since.Add(ciPatience)
	}
	return chore, err
}

// account settles what happened with no run to record it: a death, or the owner's no.
func account(tx *board.Tx, s *task.Shipment, last task.Run) error {
	switch {
	case s.Stage.UnderWay():
		return finish(tx, s, task.Unknown, known(*s, "its wrapper died"), "")
	case s.Stage == task.Asked:
		q, err := tx.Question(s.Question)
		if err != nil || q.Closed.IsZero() {
			return err
		}
		return tx.Stage(s, task.Withheld, "you declined")
	case s.Stage == task.Queued && last.ID > s.Run:
		if s.Run, s.Lost = last.ID, s.Lost+1; s.Lost >= maxLost {
			return finish(tx, s, task.Withheld, fmt.Sprintf("%d runs ended before any command: %s", s.Lost, last.Cause), "")
		}
		return tx.Stage(s, task.Queued, last.Cause)
	}
	return nil
}

// take queues the release of a task that is newly done: the one that the owner approved in
// advance, or else Shipper's latest, which they will be asked about.
func take(tx *board.Tx, p home.Project, s *task.Shipment) error {
	if s.Advance != nil {
		if err := takeAdvance(tx, s); err != nil || s.Stage == task.Queued {
			return err
		}
	}
	if p.Deploy == "" {
		return nil
	}
	t, err := tx.LastDone(home.Shipper, p.Name)
	if err != nil || t.ID == s.Seen || t.Kind.Talks() && t.Landed == "" || tx.Now.Sub(t.Since) > stale {
		return err
	}
	s.Seen = t.ID
	return tx.Queue(s, task.Release{Task: t.ID, Commit: t.Landed, Command: p.Deploy})
}

func takeAdvance(tx *board.Tx, s *task.Shipment) error {
	a := *s.Advance
	t, err := tx.Task(a.Task)
	if err != nil {
		return err
	}
	goal, err := tx.Task(a.Goal)
	if err != nil || !t.Status.Finished() && goal.Status != task.Cancelled {
		return err
	}
	s.Advance = nil
	if t.Status != task.Done {
		tx.Ship(*s, "unapproved", s.Project+": its task was cancelled")
		return tx.Flush()
	}
	latest, err := tx.LastDone(home.Shipper, s.Project)
	if err != nil {
		return err
	}
	s.Seen = latest.ID
	return tx.Queue(s, task.Release{Task: t.ID, Commit: t.Landed, Command: a.Command, Approved: goal.Status == task.Done && tx.Now.Before(a.Until)})
}
