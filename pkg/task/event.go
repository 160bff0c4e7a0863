package task

import (
	"cmp"
	"encoding/json"
	"time"
)

// The types of event that the board itself must tell apart. docs/ledger.md lists them all.
const (
	TaskAdded  = "task.added"
	TaskNoted  = "task.noted"
	HoldPlaced = "hold.placed"
	HoldLifted = "hold.lifted"
)

// Crew is the sender of the mail that code writes.
const Crew = "crew"

// An Event is one line of the ledger. Each payload replaces that part of a row on the board.
type Event struct {
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Type  string    `json:"type"`
	Actor string    `json:"actor"`
	Task  int64     `json:"task,omitempty"`
	Run   int64     `json:"run,omitempty"`
	Role  string    `json:"role,omitempty"`
	Text  string    `json:"text,omitempty"`

	Spec    *Spec    `json:"spec,omitempty"`
	State   *State   `json:"state,omitempty"`
	Result  *Result  `json:"result,omitempty"`
	Claim   *Claim   `json:"claim,omitempty"`
	Start   *Start   `json:"start,omitempty"`
	Verdict *Verdict `json:"verdict,omitempty"`
	*Ending
	Hold     *Hold     `json:"hold,omitempty"`
	Question *Question `json:"question,omitempty"`
	Entry    *Entry    `json:"entry,omitempty"`
	// Green is the fingerprint of a tree that passed its gate.
	Green string `json:"green,omitempty"`
}

// An Entry is a value that the board keeps under a key, for state that is neither a task's nor
// a run's. One with no value removes the key.
type Entry struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
}

// A Letter is mail that a change causes.
type Letter struct {
	From, To, Subject, Body string
	InReplyTo, Project      string
	// Depth and Root continue the chain of the run that wrote it.
	Depth int
	Root  int64
	// Question is the id of the question that it puts. Urgent marks an incident.
	Question int64
	Urgent   bool
}

// A Change is all that one transition brings about. It commits whole or not at all.
type Change struct {
	// Actor is the actor of each event that names none.
	Actor  string
	Now    time.Time
	Events []Event
	Mail   []Letter
	// Ensure holds keyed tasks to add, unless their key is taken. Drop holds the keys of open ones to cancel.
	Ensure []Spec
	Drop   []string
	// Ask holds questions to put. Withdraw holds the tasks whose open question no longer matters.
	Ask      []Question
	Withdraw []int64
	// Read maps a mailbox to the keys of messages that have now been dealt with.
	Read map[string][]string
}

// Move gives t a status, and records its whole state as an event of the type task.what.
func (c *Change) Move(t *Task, to Status, what, text string) {
	if t.Status != to {
		t.Since = c.Now
	}
	if t.Asking && to != Blocked {
		t.Asking, c.Withdraw = false, append(c.Withdraw, t.ID)
	}
	t.Status = to
	state := t.State
	c.Events = append(c.Events, Event{Type: "task." + what, Task: t.ID, Role: t.Role, Text: text, State: &state})
}

// Tell mails the owner.
func (c *Change) Tell(subject, body string) {
	c.Mail = append(c.Mail, Letter{From: Crew, To: "owner", Subject: subject, Body: body})
}

// Alarm mails the owner about an incident, which may not wait for the morning.
func (c *Change) Alarm(project, subject, body string) {
	c.Mail = append(c.Mail, Letter{From: Crew, To: "owner", Project: project, Subject: subject, Body: body, Urgent: true})
}

// tellOf mails whoever asked for a task.
func (c *Change) tellOf(t Task, subject, body string) {
	c.Mail = append(c.Mail, Letter{
		From: Crew, To: cmp.Or(t.ReportTo, "owner"), Project: t.Project, Depth: t.Depth + 1, Root: t.Root, Subject: Clip(subject, 160), Body: body,
	})
}
