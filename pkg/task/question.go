package task

import (
	"fmt"
	"strings"
	"time"
)

// The options of a proposal.
const (
	Approve = "Approve"
	Decline = "Decline"
)

// A Question is a decision that is put to the owner. It is answered, or withdrawn, exactly once.
type Question struct {
	ID      int64    `json:"id"`
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
	Asker   string   `json:"asker"`
	Project string   `json:"project,omitempty"`
	// Task is blocked until the answer. Without one, the answer is mailed to the asker.
	Task int64 `json:"task,omitempty"`
	// Proposal is what code applies if the answer is Approve.
	Proposal *Proposal `json:"proposal,omitempty"`
	Asked    time.Time `json:"asked"`
	// Closed is zero while it is open. Answer stays "" if it was withdrawn.
	Closed time.Time `json:"closed,omitzero"`
	Answer string    `json:"answer,omitempty"`
}

// A Proposal is a change that only the owner can allow. Its kind says which fields it has.
type Proposal struct {
	Kind string `json:"kind"`
	// Name is that of the project, the loop or the role.
	Name string `json:"name"`
	// Files maps a file's name to its text.
	Files map[string]string `json:"files,omitempty"`
	// Values maps a setting to its values.
	Values map[string][]string `json:"values,omitempty"`
}

// Value is the first value of a setting, or "".
func (p Proposal) Value(key string) string { return append(p.Values[key], "")[0] }

// Event returns an event that records the question as it stands.
func (q Question) Event(what string) Event {
	return Event{Type: "question." + what, Task: q.Task, Role: q.Asker, Question: &q}
}

// Withdrawn is the event that closes the question with no answer.
func (q Question) Withdrawn(now time.Time) Event {
	q.Closed = now
	return q.Event("withdrawn")
}

// Letter is the mail that puts the question.
func (q Question) Letter() Letter {
	how := fmt.Sprintf("Answer with `crew-board answer %d TEXT`.", q.ID)
	if len(q.Options) > 0 {
		how = "Options: " + strings.Join(q.Options, " | ") + "\n" + how
	}
	first, _, _ := strings.Cut(q.Text, "\n")
	return Letter{
		From: q.Asker, To: "owner", Project: q.Project, Question: q.ID,
		Subject: fmt.Sprintf("question %d: %s", q.ID, Clip(first, 120)), Body: q.Text + "\n\n" + how,
	}
}
