package desk

import (
	"fmt"
	"slices"
	"strings"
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

// check tidies a spec and refuses a bad one. known remembers the roles that were found.
func (d *Desk) check(spec *task.Spec, known map[string]bool) error {
	spec.Title = d.line(spec.Title)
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
