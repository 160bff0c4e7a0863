package task

import (
	"fmt"
	"strings"
	"time"
)

// A Step is the kind of a run.
type Step string

// The steps. The last two have no task.
const (
	StepWork    Step = "work"
	StepCheck   Step = "check"
	StepReview  Step = "review"
	StepLand    Step = "land"
	StepConduct Step = "conduct"
	StepChore   Step = "chore"
)

// ByAgent reports that a role does this step, and not code.
func (s Step) ByAgent() bool { return s == StepWork || s == StepReview || s == StepConduct }

// A Run is one supervised go at one step. It is claimed, then started by its wrapper, then ended.
type Run struct {
	ID   int64  `json:"run"`
	Task int64  `json:"task,omitempty"`
	Role string `json:"role,omitempty"`
	Claim
	*Start
	Verdict *Verdict `json:"verdict,omitempty"`
	*Ending
}

// Claim is what is settled when a run is given its slot.
type Claim struct {
	Step    Step      `json:"step"`
	Project string    `json:"project,omitempty"`
	Claimed time.Time `json:"claimed"`
	// Model is "" for a run that calls none.
	Model string `json:"model,omitempty"`
	// Provider is set for a model that is not reached through Claude Code.
	Provider string `json:"provider,omitempty"`
	// Reserve is the most that the run may spend, in dollars.
	Reserve float64 `json:"reserve_usd,omitempty"`
	// Mail holds the keys of the unread messages that this run, and no other, is given.
	Mail []string `json:"mail,omitempty"`
	// Depth and Root are those of its task, or of the mail that it continues.
	Depth int   `json:"depth,omitempty"`
	Root  int64 `json:"root,omitempty"`
	// Rescues is the stuck task that this run is about, which waits for it, new parts and all.
	Rescues int64 `json:"rescues,omitempty"`
	// Mends is set for work on a red main branch.
	Mends bool `json:"mends,omitempty"`
	// Apart is set for a run that takes none of the team's slots.
	Apart bool `json:"apart,omitempty"`
	// Chore, Program and Allowed, in seconds, are a chore's name, wrapper and timeout.
	Chore   string  `json:"chore,omitempty"`
	Program string  `json:"program,omitempty"`
	Allowed float64 `json:"allowed,omitempty"`
	// Horizon is the newest task that the Conductor could know of.
	Horizon int64 `json:"horizon,omitempty"`
}

// Start is what the wrapper adds once it holds the run's lock.
type Start struct {
	Started time.Time `json:"started"`
	// Timeout is in seconds.
	Timeout float64 `json:"timeout,omitempty"`
	Session string  `json:"session,omitempty"`
	// Resumed means that the conversation began in an earlier run.
	Resumed bool   `json:"resumed,omitempty"`
	Charter string `json:"charter,omitempty"`
}

// A Verdict is what an agent says of its own run.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Text is the summary or the reason.
	Text     string   `json:"text,omitempty"`
	Score    *int     `json:"score,omitempty"`
	Attached []string `json:"attached,omitempty"`
	// Asks turns a block into a question to the owner, which may offer Options.
	Asks    bool     `json:"asks,omitempty"`
	Options []string `json:"options,omitempty"`
}

// Ending is what code saw when a run was over.
type Ending struct {
	Outcome Outcome `json:"outcome"`
	Cause   string  `json:"cause,omitempty"`
	Usage
	Ended   time.Time `json:"ended"`
	Seconds float64   `json:"seconds"`
	Score   *int      `json:"score,omitempty"`
	// Evidence is for whoever gets the task next: the end of a gate's log, say.
	Evidence string `json:"evidence,omitempty"`
	// Signature is the same for failures that look the same.
	Signature string `json:"signature,omitempty"`
	// Commit is the work as saved, or the commit that landed. Changed means that it differs from main.
	Commit  string `json:"commit,omitempty"`
	Tree    string `json:"tree,omitempty"`
	Changed bool   `json:"changed,omitempty"`
	// Conflicted lists the files that merging main left in conflict for this run.
	Conflicted []string `json:"conflicted,omitempty"`
	// Resume is the conversation, if it can be continued.
	Resume string `json:"resume,omitempty"`
	// Unfit is the role or the project whose set-up kept the run from being tried.
	Unfit    Scope     `json:"unfit,omitempty"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// Red is the fingerprint of a tree that failed the gate. MainRed means that main fails it too.
	Red     string `json:"red,omitempty"`
	MainRed bool   `json:"main_red,omitempty"`
	Picks   []Pick `json:"picks,omitempty"`
	// Pull is the pull request as a landing left it, if that has still to merge.
	Pull *Pull `json:"pull,omitempty"`
	// Window is the client's last report on a subscription.
	Window *Window `json:"window,omitempty"`
}

// A Window is a subscription's usage window. Used runs from 0 to 1.
type Window struct {
	Used     float64   `json:"used"`
	ResetsAt time.Time `json:"resets_at"`
}

// A Pick is one line of the Conductor's ranking.
type Pick struct {
	Agent  string `json:"agent"`
	Task   int64  `json:"task"`
	Reason string `json:"reason"`
}

// Charge is what the run counts for against a budget: its cost, or its reservation while that is unknown.
func (r Run) Charge() float64 {
	if r.Ending == nil || r.CostUSD == nil {
		return r.Reserve
	}
	return *r.CostUSD
}

// Event returns an event about the run. Only agents' runs have the types run.*.
func (r Run) Event(what, actor string) Event {
	return Event{Type: r.family() + "." + what, Actor: actor, Task: r.Task, Run: r.ID, Role: r.Role}
}

// family is the first word of the types of a run's events.
func (r Run) family() string {
	switch {
	case r.Step.ByAgent():
		return "run"
	case r.Step == StepChore:
		family, _, _ := strings.Cut(r.Chore, ":")
		return family
	}
	return string(r.Step)
}

// Claimed is the event that makes r the one holder of t, or of no task if t is the zero Task.
func (t Task) Claimed(r Run) Event {
	e := r.Event("claimed", "")
	e.Claim = &r.Claim
	if t.ID != 0 {
		t.Run = r.ID
		if t.Status == Open {
			t.Status, t.Since = Running, r.Claimed
		}
		e.State = &t.State
	}
	return e
}

// Name is the run as a message names it.
func (r Run) Name() string {
	switch {
	case r.Task == 0:
		return fmt.Sprintf("run %d (%s)", r.ID, r.Role+r.Chore)
	case r.Role == "":
		return fmt.Sprintf("run %d (%s of task %d)", r.ID, r.Step, r.Task)
	}
	return fmt.Sprintf("run %d (%s of task %d by %s)", r.ID, r.Step, r.Task, r.Role)
}
