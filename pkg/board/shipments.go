package board

import (
	"slices"

	"nightcrew/pkg/task"
)

const shipmentKey = "shipment:"

// Shipments returns those of the projects that have ever had one.
func (b *Board) Shipments() ([]task.Shipment, error) { return KeptUnder[task.Shipment](b, shipmentKey) }

// Shipment returns a project's, which may be empty.
func (b *Board) Shipment(project string) (task.Shipment, error) {
	s, err := Kept[task.Shipment](b, shipmentKey+project)
	s.Project = project
	return s, err
}

// Ship records s as an event of the type release.what.
func (tx *Tx) Ship(s task.Shipment, what, text string) {
	Keep(tx, task.Event{Type: "release." + what, Task: s.Task, Text: text}, shipmentKey+s.Project, s)
}

// Stage moves a release on, and withdraws its question if that is still open.
func (tx *Tx) Stage(s *task.Shipment, to task.Stage, reason string) error {
	if s.Stage == task.Asked && !s.Approved {
		q, err := tx.Question(s.Question)
		if err != nil {
			return err
		}
		if q.Closed.IsZero() {
			tx.Events = append(tx.Events, q.Withdrawn(tx.Now))
		}
	}
	s.Stage, s.Since, s.Reason = to, tx.Now, reason
	tx.Ship(*s, string(to), s.Summary())
	return tx.Flush()
}

// Queue makes r the project's release, in place of one that only waited for an answer.
func (tx *Tx) Queue(s *task.Shipment, r task.Release) error {
	if s.Stage == task.Asked {
		if err := tx.Stage(s, task.Withheld, "a later release replaces it"); err != nil {
			return err
		}
	}
	last, err := tx.LastChore(s.Chore())
	if err != nil {
		return err
	}
	s.Release, s.Run = r, last.ID
	return tx.Stage(s, task.Queued, "")
}

// LastDone is the task of a role in a project that was done last, among its ten newest; or the zero Task.
func (b *Board) LastDone(role, project string) (task.Task, error) {
	done, err := Collect(b.tasks("INDEXED BY task_status WHERE status = 'done' AND waits = 0 AND role = ? AND project = ? ORDER BY id DESC LIMIT 10", role, project))
	return slices.MaxFunc(append(done, task.Task{}), func(a, b task.Task) int { return a.Since.Compare(b.Since) }), err
}
