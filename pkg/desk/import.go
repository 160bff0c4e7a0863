package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

// These bound the lines and the bytes of one import, all of which are held until it commits.
const maxImport, maxImportSize = 1_000_000, 512 << 20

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
