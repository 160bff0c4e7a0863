package desk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// These bound the lines and the bytes of one import, all of which are held until it commits.
const maxImport, maxImportSize = 1_000_000, 512 << 20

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

func atLine(number int, err error) error {
	return fmt.Errorf("line %d: %w (nothing was imported)", number, err)
}

// Import files all the lines or none, and returns their ids. Lines may refer to later ones.
func (d *Desk) Import(lines []Line) (ids []int64, err error) {
	err = d.file(func(tx *board.Tx, f *filing) error {
		im := importing{filing: f, tx: tx, named: map[Ref]int64{}, specs: map[int64]task.Spec{}}
		if ids, err = im.number(lines); err != nil {
			return err
		}
		for i, l := range lines {
			if err := im.resolve(ids[i], l); err != nil {
				return atLine(l.number, err)
			}
		}
		for i, l := range lines {
			status := task.Open
			if d.IsOwner() && (l.Status.Finished() || l.Status == task.Blocked) {
				status = l.Status
			}
			if _, err := f.add(tx, ids[i], im.specs[ids[i]], status); err != nil {
				return atLine(l.number, err)
			}
		}
		return im.checkCycles(lines, ids)
	})
	return ids, err
}

type importing struct {
	*filing
	tx    *board.Tx
	named map[Ref]int64
	specs map[int64]task.Spec
}

// number keeps the ids that lines name, and gives the others ids above all of those.
func (im importing) number(lines []Line) (ids []int64, err error) {
	onBoard, err := im.tx.LastTask()
	last := onBoard
	for _, l := range lines {
		last = max(last, l.ID.id())
	}
	for _, l := range lines {
		id := l.ID.id()
		if id == 0 {
			last++
			id = last
		} else if id <= onBoard {
			if _, missing := im.tx.Task(id); missing == nil {
				return nil, atLine(l.number, fault.Usage(`task %d is on the board already; leave out the id, or use a label such as "id":"login"`, id))
			}
		}
		key := cmp.Or(refOf(l.ID.id()), l.ID)
		if im.named[key] != 0 {
			return nil, atLine(l.number, fault.Usage("the id %s is used twice; give each task its own", l.ID))
		}
		if key != "" {
			im.named[key] = id
		}
		ids = append(ids, id)
	}
	return ids, err
}

// find resolves a reference, and tells whether it is to a task that was on the board before.
func (im importing) find(r Ref) (id int64, old bool, err error) {
	if id := im.named[cmp.Or(refOf(r.id()), r)]; id != 0 {
		return id, false, nil
	}
	if r.id() == 0 {
		return 0, false, fault.Usage("no line has the id %q; correct it", r)
	}
	return r.id(), true, nil
}

func (im importing) resolve(id int64, l Line) error {
	if l.Status != "" && !slices.Contains(task.Statuses, l.Status) {
		return fault.Usage("unknown status %q; use one of %v", l.Status, task.Statuses)
	}
	spec := task.Spec{Title: l.Title, Role: l.Role, Priority: *cmp.Or(l.Priority, new(task.Usual)), Body: l.Body, Accept: l.Accept, Project: l.Project}
	for _, r := range l.After {
		needs, old, err := im.find(r)
		if old {
			err = checkAfter(im.tx, []int64{needs})
		}
		if err != nil {
			return err
		}
		spec.After = append(spec.After, needs)
	}
	if l.Epic != "" {
		epic, old, err := im.find(l.Epic)
		if old {
			err = im.checkEpic(im.tx, epic)
		}
		if spec.Epic = epic; err != nil {
			return err
		}
	}
	err := im.complete(&spec)
	im.specs[id] = spec
	return err
}

func (im importing) checkCycles(lines []Line, ids []int64) error {
	cycle, err := im.tx.Cycle(ids)
	if err != nil || cycle == nil {
		return err
	}
	names, number := make([]Ref, len(cycle)), 0
	for i, id := range cycle {
		names[i] = refOf(id)
		if at := slices.Index(ids, id); at >= 0 {
			names[i], number = cmp.Or(lines[at].ID, Ref(strconv.Quote(lines[at].Title))), max(number, lines[at].number)
		}
	}
	return atLine(number, cycleError(names))
}
