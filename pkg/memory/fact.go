package memory

import (
	"cmp"
	"strings"

	"nightcrew/pkg/cli"
)

// MaxDescription is the most characters of a description that an index shows.
const MaxDescription = 200

// An Entry is what the index knows of a fact.
type Entry struct {
	// Name is that of the file, whatever the header says.
	Name        string `json:"name"`
	Description string `json:"description"`
	Type        string `json:"type"`
	// Role may correct the fact. It is "" where the header names none.
	Role string `json:"role"`
}

// A Fact is one file.
type Fact struct {
	Entry
	Body string `json:"body"`
	// extra holds the header's lines that mean nothing here, such as tags, which a correction keeps.
	extra []string
	// flaws says what is wrong with the header.
	flaws []string
	// undescribed means that the header has no description, and the body's first line stands in.
	undescribed bool
}

// An Edit holds the fields to change. The others are empty, or nil.
type Edit struct {
	Description, Type, Role string
	Body                    *string
}

// With returns the fact as edited.
func (f Fact) With(e Edit) Fact {
	f.Description, f.Type, f.Role = cmp.Or(e.Description, f.Description), cmp.Or(e.Type, f.Type), cmp.Or(e.Role, f.Role)
	f.undescribed = f.undescribed && e.Description == ""
	if e.Body != nil {
		f.Body = *e.Body
	}
	return f
}

// String is the entry's line in an index.
func (e Entry) String() string {
	labels := strings.Trim(e.Type+", "+e.Role, ", ")
	if labels != "" {
		labels = " (" + labels + ")"
	}
	return "- " + e.Name + labels + ": " + e.Description
}

// brief is the entry with each field bounded, printable and on one line.
func (e Entry) brief() Entry {
	return Entry{e.Name, cli.Line(e.Description, MaxDescription), cli.Line(e.Type, 64), cli.Line(e.Role, 64)}
}
