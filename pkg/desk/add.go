package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

const (
	maxTitle = 500
	maxAfter = 1000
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
		holds, err := tx.Holds()
		root := f.Run.Root
		tx.Place(holds, task.Hold{
			Scope: task.Scope(fmt.Sprint("family:", root)), Key: task.KeyFinding, Who: task.ByOwner, Incident: true,
			Until:  tx.Now.Add(24 * time.Hour),
			Reason: fmt.Sprintf("the work that began with task %d keeps filing more; further tasks are refused", root),
		}, "What is on the board goes on. File the rest yourself, if you want it.")
		return err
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

// check tidies a spec and refuses a bad one. known remembers the roles that were found.
func (d *Desk) check(spec *task.Spec, known map[string]bool) error {
	spec.Title = strings.Join(strings.Fields(d.clean(spec.Title)), " ")
	spec.Body, spec.Accept = d.clean(spec.Body), d.clean(spec.Accept)
	slices.Sort(spec.After)
	spec.After = slices.Compact(spec.After)
	switch {
	case spec.Title == "":
		return fault.Usage("the title is empty; say in a line what is to be done")
	case utf8.RuneCountInString(spec.Title) > maxTitle:
		return fault.Usage("the title is over %d characters; put the rest in the body", maxTitle)
	case len(spec.Body)+len(spec.Accept) > home.MaxText:
		return fault.Usage("the body is over the limit of 1 MiB; shorten it")
	case spec.Priority < 0 || spec.Priority > task.Lowest:
		return fault.Usage("priority %d is out of range; use 0 (highest) to %d", spec.Priority, task.Lowest)
	case len(spec.After) > maxAfter:
		return fault.Usage("a task can be after at most %d others; group them in an epic", maxAfter)
	case spec.Role == "":
		return fault.Usage("the task has no role; give one of: %s", strings.Join(d.Home.RoleNames(), ", "))
	case spec.Role == home.Conductor:
		return fault.Usage("the conductor only ranks tasks; give this one to another role")
	case spec.Role == home.Chief:
		return fault.Usage("the chief only delegates; give this to another role, or use `crew tell`")
	case known[spec.Role] || spec.Role == home.Owner:
		return nil
	}
	_, err := d.Home.Role(spec.Role)
	known[spec.Role] = err == nil
	return err
}

func checkAfter(tx *board.Tx, after []int64) error {
	for _, id := range after {
		if t, err := tx.Task(id); err != nil {
			return err
		} else if t.Status == task.Cancelled {
			return fault.Usage("task %d was cancelled, so nothing can come after it; leave it out, or `crew-board retry %[1]d`", id)
		}
	}
	return nil
}

// canWait reports whether a task has not yet gone past the point where it waits for others.
func canWait(t task.Task) bool { return t.Step() == task.StepWork || t.Status == task.Blocked }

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

// checkCycle refuses a change that has made id wait for itself.
func checkCycle(tx *board.Tx, id int64) error {
	cycle, err := tx.Cycle([]int64{id})
	if cycle != nil {
		return cycleError(cycle)
	}
	return err
}

func cycleError[T any](chain []T) error {
	var names []string
	for _, id := range chain {
		names = append(names, fmt.Sprint(id))
	}
	return fault.Usage("that makes a dependency cycle, each waiting for the next: %s; drop one of these links",
		task.Clip(strings.Join(names, " -> "), 300))
}
