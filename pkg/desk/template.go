package desk

import (
	"nightcrew/pkg/board"
	"nightcrew/pkg/task"
)

// Template checks the role, the project and the priority of the tasks that verb is going to file,
// before it has any. The role defaults to the one that may change any file.
func (d *Desk) Template(verb string, spec task.Spec) (task.Spec, error) {
	err := d.do(verb, 0, func(*board.Tx, task.Task) error {
		if spec.Title = verb; spec.Role == "" {
			crew, err := d.Home.Crew()
			if err != nil {
				return err
			}
			spec.Role = crew.Mender()
		}
		return (&filing{Desk: d, roles: map[string]bool{}}).complete(&spec)
	})
	return spec, err
}
