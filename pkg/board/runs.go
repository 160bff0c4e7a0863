package board

import (
	"cmp"
	"iter"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

func (b *Board) runs(clause string, args ...any) iter.Seq2[task.Run, error] {
	return each(b, func(r *task.Run) []any {
		return []any{&r.ID, &r.Task, &r.Role, jsonColumn{&r.Claim}, jsonColumn{&r.Start}, jsonColumn{&r.Verdict}, jsonColumn{&r.Ending}}
	}, "SELECT id, task, role, claim, start, verdict, ending FROM run "+clause, args...)
}

// Run returns one run, or a usage error.
func (b *Board) Run(id int64) (task.Run, error) {
	r, err := first(b.runs("WHERE id = ?", id))
	if err == nil && r.ID == 0 {
		err = fault.Usage("no run %d on the board; `crew-board show TASK` lists a task's runs", id)
	}
	return r, err
}

func (b *Board) lastRun() (int64, error) {
	return one[int64](b, "SELECT coalesce(max(id), 0) FROM run")
}

// Live returns the runs that have not ended.
func (b *Board) Live() ([]task.Run, error) { return Collect(b.runs("WHERE ended IS NULL ORDER BY id")) }

// RunsOf returns a task's runs, oldest first.
func (b *Board) RunsOf(id int64) ([]task.Run, error) {
	return Collect(b.runs("WHERE task = ? ORDER BY id", id))
}

// Recent returns a role's latest ended runs, newest first. With no role, they are a project's checks and landings.
func (b *Board) Recent(role, project string, most int) ([]task.Run, error) {
	return Collect(b.runs("INDEXED BY run_role WHERE role = ?1 AND (?1 != '' OR project = ?2 AND task > 0) AND ended IS NOT NULL ORDER BY id DESC LIMIT ?3",
		role, project, most))
}

// Conversation is the one that a role's latest work left resumable, or "".
func (b *Board) Conversation(role string) (string, error) {
	return one[string](b, `SELECT ending ->> 'resume' FROM (SELECT claim, ending FROM run WHERE role = ? ORDER BY id DESC LIMIT 1000)
		WHERE claim ->> 'step' = 'work' AND ending ->> 'resume' IS NOT NULL LIMIT 1`, role)
}

// LastChore is the latest run of a chore, or the zero Run.
func (b *Board) LastChore(name string) (task.Run, error) {
	return first(b.runs("WHERE id = (SELECT n FROM counter WHERE name = ?)", "chore:"+name))
}

// Latest returns up to most of the runs that ended from a time on, newest first.
func (b *Board) Latest(since time.Time, most int) ([]task.Run, error) {
	return Collect(b.runs("WHERE ended >= ? ORDER BY ended DESC, id DESC LIMIT ?", since.UnixMilli(), most))
}

// NewestRun is the live run that began last, or else the one that ended last.
func (b *Board) NewestRun() (int64, error) {
	runs, err := b.Live()
	if err == nil && len(runs) == 0 {
		runs, err = b.Latest(time.Time{}, 1)
	}
	if len(runs) == 0 {
		return 0, cmp.Or(err, fault.Usage("nothing has run yet; `crew run` starts the work"))
	}
	return runs[len(runs)-1].ID, err
}

// Worked is Latest without the chores, of which there may be far more.
func (b *Board) Worked(since time.Time, most int) ([]task.Run, error) {
	return Collect(b.runs("INDEXED BY run_ended WHERE ended >= ? AND (task > 0 OR role != '') ORDER BY ended DESC, id DESC LIMIT ?", since.UnixMilli(), most))
}
