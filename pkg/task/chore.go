package task

import (
	"time"
)

// A Chore is work for code that belongs to no task, such as a loop's precheck or a deploy. It is
// a run like any other, but takes no slot, and never overlaps with itself.
type Chore struct {
	// Name is such as "loop:inbox". The part before the colon is the family of its events.
	Name string
	// Program is the wrapper that carries it out.
	Program string
	Project string
	// Due is when it is next wanted. Timeout is the longest that it should take.
	Due     time.Time
	Timeout time.Duration
	// Awaited means that a shift waits until it is due.
	Awaited bool
}

// Run is the run that does the chore.
func (c Chore) Run() Run {
	return Run{Claim: Claim{Step: StepChore, Chore: c.Name, Program: c.Program, Project: c.Project, Apart: true, Allowed: c.Timeout.Seconds()}}
}
