package task

import "time"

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
	Hold *Hold `json:"hold,omitempty"`
	// Green is the fingerprint of a tree that passed its gate.
	Green string `json:"green,omitempty"`
}

// A Letter is mail that a change causes.
type Letter struct {
	From, To, Subject, Body string
	InReplyTo               string
	Depth                   int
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
	// Read maps a mailbox to the keys of messages that have now been dealt with.
	Read map[string][]string
}

// Move gives t a status, and records its whole state as an event of the type task.what.
func (c *Change) Move(t *Task, to Status, what, text string) {
	if t.Status != to {
		t.Since = c.Now
	}
	t.Status = to
	state := t.State
	c.Events = append(c.Events, Event{Type: "task." + what, Task: t.ID, Role: t.Role, Text: text, State: &state})
}

// Tell mails the owner.
func (c *Change) Tell(subject, body string) {
	c.Mail = append(c.Mail, Letter{From: Crew, To: "owner", Subject: subject, Body: body})
}
