package board

import (
	"iter"
	"slices"

	"nightcrew/pkg/task"
)

// A Lane is the ready tasks of one role in one project. What holds one of them back for its role
// or its project holds them all, so a scheduler can pass over a lane without reading it.
type Lane struct{ Role, Project string }

const ready = "status = 'open' AND waits = 0"

// Lanes lists the lanes that are not empty, with one seek for each.
func (b *Board) Lanes() (lanes []Lane, err error) {
	for lane := (Lane{}); ; lanes = append(lanes, lane) {
		// The NUL makes the least project above this one: SQLite seeks to >=, but walks to >.
		lane, err = first(each(b, func(l *Lane) []any { return []any{&l.Role, &l.Project} },
			"SELECT role, project FROM task INDEXED BY task_ready WHERE "+ready+" AND (role, project) >= (?, ?) ORDER BY role, project LIMIT 1",
			lane.Role, lane.Project+"\x00"))
		if err != nil || lane.Role == "" {
			return lanes, err
		}
	}
}

// Lane yields a lane's tasks in rule order.
func (b *Board) Lane(l Lane) iter.Seq2[task.Task, error] {
	return b.tasks("INDEXED BY task_ready WHERE "+ready+" AND role = ? AND project = ? ORDER BY priority, dependants DESC, id", l.Role, l.Project)
}

// Oldest is the first task of a lane by age.
func (b *Board) Oldest(l Lane) (task.Task, error) {
	return first(b.tasks("INDEXED BY task_status WHERE "+ready+" AND role = ? AND project = ? ORDER BY id LIMIT 1", l.Role, l.Project))
}

// AllReady yields every ready task of a role, or of all, in rule order. It sorts them first; Ready does not.
func (b *Board) AllReady(role string) iter.Seq2[task.Task, error] {
	return b.tasks("WHERE "+ready+" AND ?1 IN ('', role) ORDER BY priority, dependants DESC, id", role)
}

// Ready returns, in rule order, up to most of the lanes' tasks that keep accepts.
func (b *Board) Ready(lanes []Lane, most int, keep func(task.Task) bool) (tasks []task.Task, err error) {
	for _, lane := range lanes {
		n := 0
		for t, err := range b.Lane(lane) {
			if err != nil {
				return nil, err
			}
			if keep(t) {
				tasks = append(tasks, t)
				if n++; n == most {
					break
				}
			}
		}
	}
	slices.SortFunc(tasks, task.Compare)
	return tasks[:min(most, len(tasks))], nil
}
