package desk

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// A format turns the lines of a file into tasks. Its errors are about the line that it was given.
type format interface {
	read(number int, text []byte) error
	tasks() ([]Line, error)
}

// ReadLines reads JSON lines, a Beads export or a Markdown checklist, whichever the first line
// shows. Tasks that name no role or project get those of defaults.
func (d *Desk) ReadLines(r io.Reader, defaults Line) (lines []Line, err error) {
	in := bufio.NewScanner(home.Text(r))
	in.Buffer(nil, 8*home.MaxText)
	var f format
	number, size := 0, 0
	for in.Scan() {
		if number, size = number+1, size+len(in.Bytes()); number > maxImport || size > maxImportSize {
			return nil, fault.Usage("over the limit of %d lines or 512 MiB in one import; split the file", maxImport)
		}
		if f == nil {
			if f = d.formatOf(bytes.TrimSpace(in.Bytes())); f == nil {
				continue
			}
		}
		if err := f.read(number, in.Bytes()); err != nil {
			return nil, atLine(number, err)
		}
	}
	if err := in.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, atLine(number+1, fault.Usage("it is over the limit of 8 MiB; give each task a line of its own"))
	} else if err != nil {
		return nil, atLine(number+1, fault.Usage("%w", err))
	}
	if f == nil {
		return nil, nil
	}
	if lines, err = f.tasks(); err != nil {
		return nil, err
	}
	_, own := f.(*jsonLines)
	for i := range lines {
		l := &lines[i]
		if l.Role, l.Project = cmp.Or(l.Role, defaults.Role), cmp.Or(l.Project, defaults.Project); l.Role == "" {
			return nil, atLine(l.number, fault.Usage("the task has no role; give --role with one of: %s", strings.Join(d.Home.RoleNames(), ", ")))
		}
		if !own && l.Status != "" && !d.IsOwner() {
			return nil, atLine(l.number, fault.Usage("only the owner can import a task that is %s; leave it out", l.Status))
		}
		if !own && utf8.RuneCountInString(l.Title) > maxTitle { // a secret that was cut would not be found
			l.Title, l.Body = cli.Line(d.clean(l.Title), 101), l.Title+"\n\n"+l.Body
		}
	}
	return lines, nil
}

func (d *Desk) formatOf(first []byte) format {
	if len(first) == 0 {
		return nil
	}
	if first[0] != '{' {
		return &checklist{isRole: d.takesTasks}
	}
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(first, &keys)                                        // the format says what is wrong with it
	if keys["role"] != nil || keys["after"] != nil || keys["body"] != nil { // as Beads, it would lose these without a word
		return &jsonLines{}
	}
	for _, key := range []string{"_type", "issue_type", "created_at", "dependencies", "acceptance_criteria"} {
		if keys[key] != nil {
			return &beads{isRole: d.takesTasks}
		}
	}
	if keys["id"] != nil && (keys["description"] != nil || string(keys["status"]) == `"tombstone"` || string(keys["status"]) == `"closed"`) {
		return &beads{isRole: d.takesTasks}
	}
	return &jsonLines{}
}

func (d *Desk) takesTasks(name string) bool {
	return name == home.Owner || name != home.Chief && name != home.Conductor && d.Home.HasRole(name)
}

type jsonLines struct{ lines []Line }

func (j *jsonLines) read(number int, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	l := Line{number: number}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	err := decodeLine(dec, &l, `such as {"title":"...","role":"builder"}`)
	j.lines = append(j.lines, l)
	return err
}

func (j *jsonLines) tasks() ([]Line, error) { return j.lines, nil }

func decodeLine(dec *json.Decoder, into any, form string) error {
	err := dec.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be of type %s", cmp.Or(wrong.Field, "a task"), wrong.Value)
	} else if _, end := dec.Token(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("more follows the object")
	}
	if err != nil {
		return fault.Usage("%s; each line is one object %s", strings.TrimPrefix(err.Error(), "json: "), form)
	}
	return nil
}
