// Package task holds the crew's types and the pure transitions between their states.
//
// A transition takes what the board knows and returns a Change: events, mail and further tasks.
// The board commits a Change in one transaction and derives all its rows from the events, so
// replaying the ledger rebuilds it. Nothing here reads a file or a clock.
package task

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Status is a task's place in its life: open, running, review, landing, done.
type Status string

// The statuses.
const (
	Open      Status = "open"
	Running   Status = "running"
	Review    Status = "review"
	Landing   Status = "landing"
	Done      Status = "done"
	Blocked   Status = "blocked"
	Cancelled Status = "cancelled"
)

// Statuses lists them all, in order.
var Statuses = []Status{Open, Running, Review, Landing, Blocked, Done, Cancelled}

// Unfinished lists those that are not Finished.
var Unfinished = []Status{Open, Running, Review, Landing, Blocked}

// Finished reports that nothing waits for a task in this status.
func (s Status) Finished() bool { return s == Done || s == Cancelled }

// A Kind sets a task apart from ordinary work, whose kind is "".
type Kind string

// The kinds.
const (
	Goal   Kind = "goal"   // the tasks that its runs file become its parts
	Mail   Kind = "mail"   // only answers mail, and needs no verdict
	Rescue Kind = "rescue" // asks the planner to get its origin moving again
	Fix    Kind = "fix"    // mends a red main branch, and so may land on one
	Loop   Kind = "loop"   // does what a loop's precheck has found, and needs no verdict
)

// Talks reports that a clean final text ends a task of this kind.
func (k Kind) Talks() bool { return k == Mail || k == Loop }

// Priorities run from 0, the highest, to Lowest.
const (
	Usual  = 2
	Lowest = 9
)

// The bounds on what agents can set going without the owner.
const (
	// MaxDepth is the longest chain of tasks and mail, each caused by the one before.
	MaxDepth = 8
	// MaxFamily is how many tasks may descend from one that a person filed.
	MaxFamily = 200
	// MaxConflicts is how often a task is sent back because main moved against it.
	MaxConflicts = 5
	// MaxContinued is how often a task that timed out while making progress goes on for free.
	MaxContinued = 5
	// MaxRounds is how often an epic may file further parts.
	MaxRounds = 5
	// MaxRescues is how often agents may put one task back on its way before the owner must.
	MaxRescues = 2
)

// Spec is what is asked for.
type Spec struct {
	Title    string  `json:"title"`
	Role     string  `json:"role"`
	Priority int     `json:"priority"`
	After    []int64 `json:"after"`
	Project  string  `json:"project,omitempty"`
	// Epic is the task that this one is a part of, and that waits for it.
	Epic   int64  `json:"epic,omitempty"`
	Body   string `json:"body,omitempty"`
	Accept string `json:"accept,omitempty"`
	Kind   Kind   `json:"kind,omitempty"`
	// Key, if set, is shared with no other unfinished task.
	Key string `json:"key,omitempty"`
	// Origin is the task that caused this one, Root the first of that chain, and Depth its length.
	Origin int64 `json:"origin,omitempty"`
	Root   int64 `json:"root,omitempty"`
	Depth  int   `json:"depth,omitempty"`
	// ReportTo is the role that is mailed the result, in place of the owner.
	ReportTo string    `json:"report_to,omitempty"`
	Author   string    `json:"author"`
	Created  time.Time `json:"created"`
}

// State is how far a task has come.
type State struct {
	Status Status    `json:"status"`
	Since  time.Time `json:"since"`
	// Reason says why it is blocked, cancelled or back to open.
	Reason string `json:"reason,omitempty"`
	Spent
	// Rescues counts how often an agent has put it back on its way.
	Rescues int `json:"rescues,omitempty"`
	// Run is the one run that may change the task. It outlasts a cancellation until that run ends.
	Run int64 `json:"run,omitempty"`
	// Vetoed means that the owner blocked or cancelled it, which agents may not undo.
	Vetoed bool `json:"vetoed,omitempty"`
	// Asking means that it is blocked on a question to the owner.
	Asking bool `json:"asking,omitempty"`
	// Lease is held by an outside worker; Leases counts how many were given.
	Lease  *Lease `json:"lease,omitempty"`
	Leases int    `json:"leases,omitempty"`
	// Session is the conversation to resume, after a run was cut short.
	Session string `json:"session,omitempty"`
	// Commit and Tree are the work as last saved. Checked and Approver are about that commit.
	Commit string `json:"commit,omitempty"`
	Tree   string `json:"tree,omitempty"`
	// Changed means that the work differs from the branch. Conflicted lists the files of a merge
	// that a run was asked to resolve, until one says that it is done.
	Changed    bool     `json:"changed,omitempty"`
	Conflicted []string `json:"conflicted,omitempty"`
	Checked    bool     `json:"checked,omitempty"`
	Approver   string   `json:"approver,omitempty"`
	// Intent is the move of the main branch that may have begun.
	Intent *Intent `json:"intent,omitempty"`
	Pull   *Pull   `json:"pull,omitempty"`
	Landed string  `json:"landed,omitempty"`
}

// Spent is what a task has used of each bound. Putting it back on its way starts them afresh,
// but only the owner renews its budget.
type Spent struct {
	// Attempts counts the runs that came to nothing, and the changes that were sent back.
	Attempts  int `json:"attempts"`
	Conflicts int `json:"conflicts,omitempty"`
	Continued int `json:"continued,omitempty"`
	Rounds    int `json:"rounds,omitempty"`
	// Faults counts checks, reviews and landings in a row that reached no result.
	Faults int `json:"faults,omitempty"`
	// Charged is in dollars, with each unknown cost taken at its reservation.
	Charged float64 `json:"charged_usd,omitempty"`
	// Red is the fingerprint of the last tree that failed the gate.
	Red string `json:"red,omitempty"`
}

// A Lease is an outside worker's claim.
type Lease struct {
	Token string    `json:"token"`
	Until time.Time `json:"until"`
}

// An Intent is recorded before git is touched.
type Intent struct {
	Old string `json:"old"`
	New string `json:"new"`
	// At is when the move began, by the machine's own clock, because it is compared with the
	// times of git's lock files.
	At  time.Time `json:"at"`
	Run int64     `json:"run"`
	// Follows means that the branch only catches up with the remote, which need not hold the task's work.
	Follows bool `json:"follows,omitempty"`
}

// Result is what a task hands to those that come after it.
type Result struct {
	Summary  string   `json:"summary,omitempty"`
	Attached []string `json:"attached,omitempty"`
}

// A Task is one row of the board.
type Task struct {
	ID int64 `json:"id"`
	Spec
	State
	Result
	// Waits counts its unfinished dependencies and parts; Dependants, the tasks directly after it.
	Waits      int `json:"waits,omitempty"`
	Dependants int `json:"dependants,omitempty"`
}

// Name is the task as a message names it.
func (t Task) Name() string { return fmt.Sprintf("task %d (%s)", t.ID, t.Title) }

// Step is what must be done to the task next, or "" if nothing is to be.
func (t Task) Step() Step {
	switch {
	case t.Status == Open || t.Status == Running:
		return StepWork
	case t.Status == Review && !t.Checked:
		return StepCheck
	case t.Status == Review:
		return StepReview
	case t.Status == Landing:
		return StepLand
	}
	return ""
}

// Breed returns s as a task that t caused.
func (t Task) Breed(s Spec) Spec {
	s.Origin, s.Root, s.Depth = t.ID, t.Root, t.Depth+1
	if s.Root == 0 {
		s.Root = t.ID
	}
	return s
}

// Compare orders ready work by the rule: priority, then the most direct dependants, then age.
func Compare(a, b Task) int {
	return slices.Compare(
		[]int64{int64(a.Priority), -int64(a.Dependants), a.ID},
		[]int64{int64(b.Priority), -int64(b.Dependants), b.ID})
}

// Clip shortens text to about limit bytes, and shows that it did.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
