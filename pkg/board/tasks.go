package board

import (
	"iter"
	"path/filepath"
	"slices"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

func (b *Board) tasks(clause string, args ...any) iter.Seq2[task.Task, error] {
	rows := each(b, func(t *task.Task) []any {
		return []any{&t.ID, &t.Waits, &t.Dependants, jsonColumn{&t.Spec}, jsonColumn{&t.State}, jsonColumn{&t.Result}}
	}, "SELECT id, waits, dependants, spec, state, result FROM task "+clause, args...)
	return func(yield func(task.Task, error) bool) {
		rows(func(t task.Task, err error) bool {
			for i, path := range t.Attached { // the home may have moved since
				t.Attached[i] = filepath.Join(b.home.AttachedDir(t.ID), filepath.Base(path))
			}
			return yield(t, err)
		})
	}
}

// Task returns one task, or a usage error.
func (b *Board) Task(id int64) (task.Task, error) {
	t, err := first(b.tasks("WHERE id = ?", id))
	if err == nil && t.ID == 0 {
		err = fault.Usage("no task %d on the board; `crew-board list` shows the tasks", id)
	}
	return t, err
}

// LastTask is the highest id, or zero.
func (b *Board) LastTask() (int64, error) {
	return one[int64](b, "SELECT coalesce(max(id), 0) FROM task")
}

// Keyed returns the unfinished task with this key, or the zero Task.
func (b *Board) Keyed(key string) (task.Task, error) {
	return first(b.tasks("INDEXED BY task_key WHERE key = ? AND status NOT IN ('done', 'cancelled') ORDER BY id DESC LIMIT 1", key))
}

// A Filter chooses tasks. Each zero field chooses all.
type Filter struct {
	Statuses      []task.Status
	Role, Project string
	Epic          int64
	// Newest puts the newest first.
	Newest bool
	Limit  int
}

func (f Filter) where() (w where) {
	w.add(len(f.Statuses) > 0, "status IN (SELECT value FROM json_each(?))", toJSON(f.Statuses))
	w.add(f.Role != "", "role = ?", f.Role)
	w.add(f.Project != "", "project = ?", f.Project)
	w.add(f.Epic != 0, "id IN (SELECT needs FROM dep WHERE task = ? AND part = 1)", f.Epic)
	return w
}

// Tasks yields the tasks that f chooses, by id.
func (b *Board) Tasks(f Filter) iter.Seq2[task.Task, error] {
	w := f.where()
	order := " ORDER BY id"
	if f.Newest {
		order += " DESC"
	}
	return b.tasks(w.String()+order+" LIMIT ?", append(w.args, limit(f.Limit))...)
}

// Finishing returns the tasks whose work is handed in, but not yet landed.
func (b *Board) Finishing() ([]task.Task, error) {
	return Collect(b.tasks("WHERE status IN ('review', 'landing')"))
}

// Waiting returns up to most of the open tasks that wait for others, those that wait for the fewest first.
func (b *Board) Waiting(most int) ([]task.Task, error) {
	return Collect(b.tasks("INDEXED BY task_status WHERE status = 'open' AND waits > 0 LIMIT ?", most))
}

// Leased returns the outside workers' tasks whose lease ends by then, soonest first.
func (b *Board) Leased(by time.Time, most int) ([]task.Task, error) {
	return Collect(b.tasks("WHERE lease <= ? ORDER BY lease LIMIT ?", by.UnixMilli(), limit(most)))
}

// Needs returns up to most of the dependencies and parts of a task, the unfinished first.
func (b *Board) Needs(id int64, most int) ([]task.Task, error) {
	return Collect(b.tasks("WHERE id IN (SELECT needs FROM dep WHERE task = ?) ORDER BY status IN ('done', 'cancelled'), id LIMIT ?", id, limit(most)))
}

// Dependants returns the tasks directly after one.
func (b *Board) Dependants(id int64) ([]task.Task, error) {
	return Collect(b.tasks("WHERE id IN (SELECT task FROM dep WHERE needs = ? AND part = 0) ORDER BY id", id))
}

// Cycle returns ids that each wait for the next, the last being the first again, or nil if no
// cycle passes through any of the given tasks. It walks towards dependants, of which a new task has few.
func (b *Board) Cycle(through []int64) (cycle []int64, err error) {
	const onPath, cleared = 1, 2
	seen := map[int64]int{}
	var path []int64
	var walk func(id int64) bool
	walk = func(id int64) (stop bool) {
		if seen[id] == onPath {
			cycle = slices.Concat(path[slices.Index(path, id):], []int64{id})
			slices.Reverse(cycle)
		}
		if seen[id] != 0 {
			return cycle != nil
		}
		seen[id], path = onPath, append(path, id)
		var waiters []int64
		waiters, err = Collect(each(b, column[int64], "SELECT task FROM dep WHERE needs = ?", id))
		if err != nil || slices.ContainsFunc(waiters, walk) {
			return true
		}
		seen[id], path = cleared, path[:len(path)-1]
		return false
	}
	_ = slices.ContainsFunc(through, walk)
	return cycle, err
}
