package desk

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Add files a task. Its Project is as typed. With a key that an unfinished task has, it returns that task.
func (d *Desk) Add(spec task.Spec) (id int64, err error) {
	err = d.file(func(tx *board.Tx, f *filing) error {
		if err := f.complete(&spec); err != nil {
			return err
		}
		if err := checkAfter(tx, spec.After); err != nil {
			return err
		}
		if err := f.checkEpic(tx, spec.Epic); err != nil {
			return err
		}
		if id, err = f.add(tx, 0, spec, task.Open); err != nil || spec.Epic == 0 {
			return err
		}
		return checkCycle(tx, id)
	})
	return id, err
}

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

// A filing is the tasks that one command adds.
type filing struct {
	*Desk
	// own is the actor's task, and epic the one that its tasks are parts of by default.
	own   task.Task
	epic  int64
	roles map[string]bool
}

var errBred = errors.New("agents have set enough going")

func (d *Desk) file(act func(*board.Tx, *filing) error) error {
	f := &filing{Desk: d, roles: map[string]bool{home.Owner: true}}
	err := d.do("add", d.Run.Task, func(tx *board.Tx, own task.Task) error {
		switch f.own = own; own.Kind {
		case task.Goal:
			f.epic = own.ID
		case task.Rescue:
			origin, err := tx.Task(own.Origin)
			if err != nil {
				return err
			}
			f.epic = origin.Epic
		}
		return act(tx, f)
	})
	if errors.Is(err, errBred) {
		return errors.Join(err, f.tellOfBreeding())
	}
	return err
}

func (f *filing) tellOfBreeding() error {
	return f.Board.Update(f.Actor, func(tx *board.Tx) error {
		root := f.Run.Root
		return tx.Raise(task.Hold{
			Scope: task.Scope(fmt.Sprint("family:", root)), Key: task.KeyFinding, Who: task.ByOwner, Incident: true,
			Until:  tx.Now.Add(24 * time.Hour),
			Reason: fmt.Sprintf("the work that began with task %d keeps filing more; further tasks are refused", root),
		}, "What is on the board goes on. File the rest yourself, if you want it.")
	})
}

// complete checks what was typed, and fills in what follows from who typed it.
func (f *filing) complete(spec *task.Spec) (err error) {
	if spec.Project == "" && !f.IsOwner() {
		if spec.Project = f.own.Project; f.own.Kind == task.Goal {
			spec.Project = cmp.Or(spec.Project, home.NoProject)
		}
	}
	if spec.Project, err = f.Settings.ProjectFor(spec.Project); err != nil {
		return err
	}
	spec.Epic = cmp.Or(spec.Epic, f.epic)
	if !f.IsOwner() {
		spec.Origin, spec.Root, spec.Depth = f.own.ID, f.Run.Root, f.Run.Depth+1
	}
	if f.Actor == home.Chief {
		spec.ReportTo = home.Chief
	}
	if spec.Role == f.Settings.Planner && f.speaksForOwner() {
		spec.Kind = task.Goal
	}
	if strings.Contains(spec.Key, ":") {
		return fault.Usage("the key %q has a colon, as only the crew's own keys do; choose another", spec.Key)
	}
	return f.check(spec, f.roles)
}

func (f *filing) add(tx *board.Tx, id int64, spec task.Spec, status task.Status) (int64, error) {
	if !f.IsOwner() {
		family, err := tx.Family(spec.Root)
		if err != nil {
			return 0, err
		}
		if spec.Depth >= task.MaxDepth || family >= task.MaxFamily {
			return 0, fmt.Errorf("%w: at most %d tasks, %d deep, may come from task %d; say what is left in your verdict",
				errBred, task.MaxFamily, task.MaxDepth, spec.Root)
		}
	}
	id, err := tx.Add(id, spec, status)
	if spec.Role == home.Owner && !f.IsOwner() {
		tx.Mail = append(tx.Mail, task.Letter{
			From: f.Actor, To: home.Owner, Project: spec.Project, Subject: task.Clip(fmt.Sprintf("for you: task %d (%s)", id, spec.Title), 160),
			Body: strings.TrimSpace(fmt.Sprintf("%s\n\nWhen that is done, run `crew-board done %d`.", spec.Body, id)),
		})
	}
	return id, err
}

func (f *filing) checkEpic(tx *board.Tx, id int64) error {
	if id == 0 {
		return nil
	}
	epic, err := tx.Task(id)
	switch {
	case err != nil:
		return err
	case !canWait(epic):
		return fault.Usage("task %d is %s, so it takes no more parts; leave out the epic", id, epic.Status)
	case id != f.epic && !f.steers(epic):
		return fmt.Errorf("%s may not add parts to task %d; leave out the epic", f.Actor, id)
	}
	return nil
}
