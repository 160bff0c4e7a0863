package desk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A Line is one task of an import or an export.
type Line struct {
	ID       Ref         `json:"id,omitempty"`
	Title    string      `json:"title"`
	Role     string      `json:"role"`
	Priority *int        `json:"priority,omitempty"`
	After    []Ref       `json:"after,omitempty"`
	Body     string      `json:"body,omitempty"`
	Accept   string      `json:"accept,omitempty"`
	Project  string      `json:"project,omitempty"`
	Epic     Ref         `json:"epic,omitempty"`
	Status   task.Status `json:"status,omitempty"`
	number   int
}

// A Ref is a task's id on the board, or a label that holds only within one import.
type Ref string

// UnmarshalJSON takes a number or a string.
func (r *Ref) UnmarshalJSON(text []byte) error {
	var label string
	if json.Unmarshal(text, &label) == nil {
		*r = Ref(label)
		return nil
	}
	if *r = Ref(text); r.id() == 0 {
		return fmt.Errorf("the id %s is neither a whole number from 1 nor a label in quotes", text)
	}
	return nil
}

// MarshalJSON writes an id as a number.
func (r Ref) MarshalJSON() ([]byte, error) { return json.Marshal(r.id()) }

// id is zero for a label. Ids stay within what JSON tools can hold exactly.
func (r Ref) id() int64 {
	id, err := strconv.ParseInt(string(r), 10, 53)
	if err != nil {
		return 0
	}
	return max(id, 0)
}

func refOf(id int64) Ref {
	if id == 0 {
		return ""
	}
	return Ref(strconv.FormatInt(id, 10))
}

// Export yields the tasks as lines that Import reads. The chief's are left out: they only stand
// for its mail, and none can be filed.
func (d *Desk) Export() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for t, err := range d.Board.Tasks(board.Filter{}) {
			if t.Role != home.Chief && !yield(lineOf(t), err) {
				return
			}
		}
	}
}

func lineOf(t task.Task) Line {
	l := Line{
		ID: refOf(t.ID), Title: t.Title, Role: t.Role, Priority: &t.Priority, Body: t.Body, Accept: t.Accept,
		Project: cmp.Or(t.Project, home.NoProject), Epic: refOf(t.Epic), Status: t.Status,
	}
	for _, id := range t.After {
		l.After = append(l.After, refOf(id))
	}
	return l
}
