package desk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// maxEpics bounds how many epics an issue is inside, since it inherits from each.
const maxEpics = 100

// beads reads what `bd export` writes. What has no place on the board goes into the task's body.
type beads struct {
	isRole func(string) bool
	issues []*bead
	byID   map[string]*bead
}

type bead struct {
	ID, Title, Description, Design, Notes, Status, Assignee string

	Accept       string    `json:"acceptance_criteria"`
	Type         string    `json:"issue_type"`
	DeferUntil   time.Time `json:"defer_until"`
	Priority     *int
	Labels       []string
	Comments     []struct{ Author, Text string }
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string
	}

	number  int
	parent  *bead
	needs   []*bead
	remarks []string
	// putOff means that Beads holds it and its parts back, for a reason that the board cannot follow.
	putOff bool
}

func (b *beads) read(number int, text []byte) error {
	var row struct {
		Type string `json:"_type"`
	}
	if len(bytes.TrimSpace(text)) == 0 || json.Unmarshal(text, &row) == nil && row.Type != "" && row.Type != "issue" {
		return nil
	}
	issue := &bead{number: number}
	if err := decodeLine(json.NewDecoder(bytes.NewReader(text)), issue, "as `bd export` writes it"); err != nil {
		return err
	}
	if issue.Status = keyword(issue.Status); b.byID == nil {
		b.byID = map[string]*bead{}
	}
	if issue.ID == "" || b.byID[issue.ID] != nil {
		return fault.Usage("the id %q is empty or used twice; run `bd export` again", issue.ID)
	}
	if b.byID[issue.ID] = issue; issue.Status != "tombstone" {
		b.issues = append(b.issues, issue)
	}
	return nil
}

func keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (b *beads) tasks() (lines []Line, err error) {
	for _, issue := range b.issues {
		b.link(issue)
	}
	for _, issue := range b.issues {
		l, err := issue.line()
		if err != nil {
			return nil, atLine(issue.number, err)
		}
		if b.isRole(issue.Assignee) {
			l.Role = issue.Assignee
		}
		lines = append(lines, l)
	}
	return lines, nil
}

// link sorts an issue's dependencies into its epic, what it waits for, and remarks.
func (b *beads) link(issue *bead) {
	issue.putOff = issue.Status == "deferred" || issue.DeferUntil.After(world.Now())
	for _, dep := range issue.Dependencies {
		other, kind := b.byID[dep.On], cmp.Or(keyword(dep.Type), "blocks")
		switch {
		case other == nil && kind == "blocks" && issue.Status != "closed":
			cli.Warn("crew-board", fmt.Errorf("line %d: %q waits for %q, which the file does not have; its task will not wait for that", issue.number, issue.ID, dep.On))
		case other == nil || other.Status == "tombstone":
		case kind == "parent-child" && issue.parent == nil && !other.within(issue):
			issue.parent = other
		case kind == "blocks" && issue.Status != "closed":
			issue.needs = append(issue.needs, other)
		case kind == "conditional-blocks" || kind == "waits-for":
			issue.putOff = true
		}
		issue.remarks = append(issue.remarks, dep.On+" ("+kind+")")
	}
}

// within reports that the issue is epic, or a part of it at any depth that is allowed.
func (i *bead) within(epic *bead) bool {
	for depth := 0; i != nil && i != epic && depth < maxEpics; depth++ {
		i = i.parent
	}
	return i == epic
}

func (i *bead) label() Ref {
	if Ref(i.ID).id() != 0 { // it would be taken for an id on the board
		return Ref("#" + i.ID)
	}
	return Ref(i.ID)
}

func (i *bead) line() (Line, error) {
	l := Line{ID: i.label(), Title: i.Title, Priority: i.Priority, Body: i.body(), Accept: i.Accept, number: i.number}
	if i.parent != nil {
		l.Epic = i.parent.label()
	}
	waits, putOff := false, false
	for holder, depth := i, 0; holder != nil && i.Status != "closed"; holder, depth = holder.parent, depth+1 { // in Beads, what blocks an epic blocks its parts
		if depth > maxEpics || len(l.After)+len(holder.needs) > maxAfter {
			return l, fault.Usage("%q is inside over %d epics, or waits for over %d issues; flatten it", i.ID, maxEpics, maxAfter)
		}
		putOff = putOff || holder.putOff
		for _, other := range holder.needs {
			if !other.within(holder) && !holder.within(other) { // an epic waits for its parts anyway, so they cannot wait for it
				l.After, waits = append(l.After, other.label()), waits || other.Status != "closed"
			}
		}
	}
	switch {
	case i.Status == "closed":
		l.Status = task.Done
	case putOff || !slices.Contains([]string{"", "open", "in_progress", "hooked"}, i.Status) && (i.Status != "blocked" || !waits):
		l.Status = task.Blocked // deferred, pinned or a status of the project's own: not to be started unasked
	}
	return l, nil
}

func (i *bead) body() string {
	parts := []string{i.Description}
	add := func(heading, text string) {
		if text != "" {
			parts = append(parts, heading+": "+text)
		}
	}
	add("Design", i.Design)
	add("Notes", i.Notes)
	for _, c := range i.Comments {
		add("Comment by "+c.Author, c.Text)
	}
	add("Labels", strings.Join(i.Labels, ", "))
	add("Links", strings.Join(i.remarks, ", "))
	add("From Beads", fmt.Sprintf("%s (%s, %s)", i.ID, cmp.Or(i.Type, "task"), cmp.Or(i.Status, "open")))
	return strings.Join(parts, "\n\n")
}
