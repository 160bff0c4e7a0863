package desk

import (
	"errors"
	"fmt"
	"os"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A right says which runs may use a verb. The owner may use them all.
type right int

const (
	none    right = iota
	anyRun        // any run that still holds its task
	holder        // only on the run's own task
	filer         // on its own task and those filed from it; the planner and the chief, on any
	chief         // only the chief's
	planner       // only the planner's
	oracle        // only Oracle's
)

var permissions = map[string]right{
	"add": anyRun, "note": anyRun, "send": anyRun, "record": anyRun, "ask": anyRun,
	"remember": anyRun, "correct": anyRun, "forget": anyRun,
	"hire": chief, "propose": chief, "amend": oracle, "ratify": planner,
	"done": holder, "block": holder, "approve": holder, "reject": holder,
	"edit": filer, "dep": filer, "cancel": filer, "unblock": filer, "retry": filer,
	"claim": none, "renew": none, "read": none, "pause": none, "resume": none, "stop": none, "notify": none, "answer": none,
	"revert": none, "deploy": none, "chat": none,
}

// do carries out a verb on the task id, or on none if id is zero.
func (d *Desk) do(verb string, id int64, act func(*board.Tx, task.Task) error) error {
	return d.Board.Update(d.Actor, func(tx *board.Tx) (err error) {
		var t task.Task
		if id != 0 {
			if t, err = tx.Task(id); err != nil {
				return err
			}
		}
		if err := d.permit(verb, t); err != nil {
			return err
		}
		if world.Previewing() {
			return withhold(verb, id)
		}
		if err := d.spend(verb); err != nil {
			return err
		}
		return act(tx, t)
	})
}

// withhold refuses a verb in a dry run, since the timers would act on whatever it left on the board.
func withhold(verb string, id int64) error {
	switch {
	case verb == "read" || verb == "resume": // `crew-mail read` and `crew run` go on without these
		return nil
	case id != 0:
		return world.Outbound(fmt.Sprintf("carry out %q on task %d", verb, id))
	}
	return world.Outbound(fmt.Sprintf("carry out %q", verb))
}

func (d *Desk) permit(verb string, t task.Task) error {
	if d.IsOwner() {
		return nil
	}
	if permissions[verb] == none || d.Run.Task == 0 || !d.Run.Step.ByAgent() {
		return fmt.Errorf("only the owner may %s; ask with `crew-mail send owner`", verb)
	}
	own, err := d.Board.Task(d.Run.Task)
	switch {
	case err != nil:
		return err
	case own.Run != d.Run.ID || own.Step() != d.Run.Step:
		return fmt.Errorf("run %d no longer holds task %d, which is %s; stop working on it", d.Run.ID, own.ID, own.Status)
	case permissions[verb] == chief && d.Actor != home.Chief:
		return fmt.Errorf("only the chief or the owner may %s; ask with `crew-mail send %s`", verb, home.Chief)
	case permissions[verb] == planner && d.Actor != d.Settings.Planner:
		return fmt.Errorf("only %s or the owner may decide on a charter", d.Settings.Planner)
	case permissions[verb] == oracle && d.Actor != charter.Oracle:
		return fmt.Errorf("only %s may propose a change to a charter; tell the owner with `crew-mail send owner`", charter.Oracle)
	case permissions[verb] == holder && t.ID != own.ID:
		return fmt.Errorf("%s may %s only its own task, %d; leave out the id", d.Actor, verb, own.ID)
	case permissions[verb] == filer && !d.steers(t):
		return fmt.Errorf("%s may %s only tasks that it filed; ask with `crew-mail send %s`", d.Actor, verb, d.Settings.Planner)
	case t.ID == own.ID && (verb == "edit" || verb == "cancel"):
		return fmt.Errorf("%s may not %s its own task; use `crew-board block --reason TEXT`", d.Actor, verb)
	}
	return nil
}

func (d *Desk) speaksForOwner() bool { return d.IsOwner() || d.Actor == home.Chief }

func (d *Desk) steers(t task.Task) bool {
	return d.speaksForOwner() || d.Actor == d.Settings.Planner || t.ID == d.Run.Task && d.Run.Step == task.StepWork ||
		t.Origin == d.Run.Task && t.Author == d.Actor
}

// A run may use a verb maxUses times, and maxTold times one that adds to what others must read.
const maxUses, maxTold = 1000, 100

// spend counts one use of a verb, so that an agent caught in a loop floods neither the ledger nor
// a mailbox. The count is the size of a file in the run's folder, which goes when that does.
// The caller holds the board's lock.
func (d *Desk) spend(verb string) error {
	if d.IsOwner() {
		return nil
	}
	limit := int64(maxUses)
	if verb == "send" || verb == "remember" || verb == "forget" {
		limit = maxTold
	}
	f, err := os.OpenFile(d.Home.RunFile(d.Run.ID, ".used-"+verb), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.Size() >= limit:
		err = fmt.Errorf("one run may %s at most %d times; say what is left in your verdict", verb, limit)
	default:
		err = f.Truncate(info.Size() + 1)
	}
	return errors.Join(err, f.Close())
}
