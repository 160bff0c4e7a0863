package board

import (
	"database/sql"
	"errors"
	"fmt"

	"nightcrew/pkg/task"
)

// apply stores an event and derives from it all that it changes. It is the only writer of those rows.
func (b *Board) apply(e task.Event, line []byte) error {
	err := b.exec("INSERT INTO event VALUES (?, ?, ?, ?, ?, ?)", e.Seq, e.Time.UnixMilli(), e.Type, e.Task, e.Role, string(line))
	if err == nil {
		err = b.applyToRun(e) // first: a claim's wait is read from the task as it was
	}
	if err == nil {
		err = b.applyToTask(e)
	}
	if kind := markOf(e); err == nil && kind != "" {
		err = b.exec(`INSERT INTO mark SELECT ?1, ?2, ?3 WHERE ?1 != 'finished' OR (SELECT spec ->> 'kind' FROM task WHERE id = ?4) IS NOT 'mail'`,
			string(kind), e.Time.UnixMilli(), e.Seq, e.Task)
	}
	if err == nil && e.Entry != nil {
		err = b.applyEntry(*e.Entry)
	}
	if err == nil {
		err = b.index(e.Seq)
	}
	switch {
	case err != nil:
		return err
	case e.Green != "":
		return b.exec("REPLACE INTO counter VALUES (?, ?)", "green:"+e.Green, e.Time.Unix())
	case e.Question != nil:
		return b.exec("REPLACE INTO question VALUES (?, ?, ?)", e.Question.ID, e.Question.Closed.IsZero(), toJSON(e.Question))
	case e.Hold != nil && e.Type == task.HoldLifted:
		return b.exec("DELETE FROM hold WHERE scope = ? AND key = ?", string(e.Hold.Scope), e.Hold.Key)
	case e.Hold != nil:
		return b.exec("REPLACE INTO hold VALUES (?, ?, ?)", string(e.Hold.Scope), e.Hold.Key, toJSON(e.Hold))
	}
	return nil
}

func (b *Board) applyToTask(e task.Event) error {
	switch {
	case e.Type == task.TaskAdded:
		return b.insertTask(e.Task, *e.Spec, *e.State)
	case e.Spec != nil:
		return b.setSpec(e.Task, *e.Spec)
	case e.State != nil:
		return b.setState(e.Task, *e.State)
	case e.Result != nil:
		return b.exec("UPDATE task SET result = ? WHERE id = ?", toJSON(e.Result), e.Task)
	}
	return nil
}

const countWaits = `(SELECT count(*) FROM dep JOIN task t ON t.id = needs
	WHERE dep.task = ?1 AND t.status NOT IN ('done', 'cancelled'))`

// insertTask allows edges to tasks that come later, as in an import.
func (b *Board) insertTask(id int64, spec task.Spec, state task.State) error {
	err := b.link(id, spec.After)
	if spec.Epic != 0 {
		err = errors.Join(err, b.exec("REPLACE INTO dep VALUES (?, ?, 1)", spec.Epic, id))
	}
	if spec.Root != 0 {
		err = errors.Join(err, b.count(fmt.Sprint("family:", spec.Root), 1))
	}
	if err != nil {
		return err
	}
	err = b.exec(`INSERT INTO task VALUES (?1, ?2, ?3, ?4, ?5, `+countWaits+`,
		(SELECT count(*) FROM dep WHERE needs = ?1 AND part = 0), ?6, NULL, ?7, NULL, ?8)`,
		id, string(state.Status), spec.Role, spec.Project, spec.Priority,
		sql.NullString{String: spec.Key, Valid: spec.Key != ""}, toJSON(state), toJSON(spec))
	if err == nil && !state.Status.Finished() {
		err = b.addWaits(id, 1)
	}
	return errors.Join(err, b.count("status:"+string(state.Status), 1))
}

func (b *Board) link(id int64, after []int64) error {
	for _, needs := range after {
		err := errors.Join(
			b.exec("INSERT OR IGNORE INTO dep VALUES (?, ?, 0)", id, needs),
			b.exec("UPDATE task SET dependants = dependants + changes() WHERE id = ?", needs)) // none for an epic after its own part
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Board) addWaits(needs int64, n int) error {
	return b.exec("UPDATE task SET waits = waits + ? WHERE id IN (SELECT task FROM dep WHERE needs = ?)", n, needs)
}

func (b *Board) setSpec(id int64, spec task.Spec) error {
	return errors.Join(
		b.exec("UPDATE task SET dependants = dependants - 1 WHERE id IN (SELECT needs FROM dep WHERE task = ? AND part = 0)", id),
		b.exec("DELETE FROM dep WHERE task = ? AND part = 0", id),
		b.link(id, spec.After),
		b.exec("UPDATE task SET role = ?2, project = ?3, priority = ?4, spec = ?5, key = nullif(?6, ''), waits = "+countWaits+" WHERE id = ?1",
			id, spec.Role, spec.Project, spec.Priority, toJSON(spec), spec.Key))
}

func (b *Board) setState(id int64, state task.State) error {
	was, err := one[task.Status](b, "SELECT status FROM task WHERE id = ?", id)
	if err != nil {
		return err
	}
	var lease sql.NullInt64
	if state.Lease != nil {
		lease = sql.NullInt64{Int64: state.Lease.Until.UnixMilli(), Valid: true}
	}
	err = b.exec("UPDATE task SET status = ?, lease = ?, state = ? WHERE id = ?", string(state.Status), lease, toJSON(state), id)
	if err != nil || was == state.Status {
		return err
	}
	switch {
	case state.Status.Finished() && !was.Finished():
		err = b.addWaits(id, -1)
	case was.Finished() && !state.Status.Finished():
		err = b.addWaits(id, 1)
	}
	return errors.Join(err, b.count("status:"+string(was), -1), b.count("status:"+string(state.Status), 1))
}

// waitedFor is the seconds until ?6 since task ?2 took its status, its last run ended, or the last
// task that it needs was finished. It is null for a run that has no task.
const waitedFor = `(SELECT max(0, ?6 / 1e3 - max(unixepoch(state ->> 'since', 'subsec'),
	(SELECT coalesce(max(ended), 0) / 1e3 FROM run INDEXED BY run_task WHERE task = ?2),
	(SELECT coalesce(max(unixepoch(t.state ->> 'since', 'subsec')), 0) FROM dep JOIN task t ON t.id = needs WHERE dep.task = ?2)))
	FROM task WHERE id = ?2)`

func (b *Board) applyToRun(e task.Event) error {
	switch {
	case e.Claim != nil:
		err := b.exec("INSERT INTO run (id, task, role, project, claim, waited) VALUES (?1, ?2, ?3, ?4, ?5, "+waitedFor+")",
			e.Run, e.Task, e.Role, e.Claim.Project, toJSON(e.Claim), e.Time.UnixMilli())
		if err == nil && e.Claim.Step == task.StepWork {
			err = b.count("work", 1)
		}
		if err == nil && e.Claim.Chore != "" {
			err = b.exec("REPLACE INTO counter VALUES (?, ?)", "chore:"+e.Claim.Chore, e.Run)
		}
		return err
	case e.Start != nil:
		return b.exec("UPDATE run SET start = ? WHERE id = ?", toJSON(e.Start), e.Run)
	case e.Verdict != nil:
		return b.exec("UPDATE run SET verdict = ? WHERE id = ?", toJSON(e.Verdict), e.Run)
	case e.Ending != nil:
		if err := b.exec("UPDATE run SET ended = ?, ending = ? WHERE id = ?", e.Time.UnixMilli(), toJSON(e.Ending), e.Run); err != nil {
			return err
		}
		return b.addToTotals(e.Run, e.Time)
	}
	return nil
}
