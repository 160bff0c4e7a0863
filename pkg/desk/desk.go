// Package desk is where people, scripts and agents hand in verbs. Every verb has an actor, and
// passes the one permission table here, inside the transaction that carries it out.
//
// The actor is the run that CREW_RUN names, else the owner. A confined run cannot open the board,
// so its commands get here only through its wrapper, which sets that variable itself.
package desk

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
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
	"revert": none, "deploy": none,
}

// A Desk serves one actor.
type Desk struct {
	Home     home.Home
	Settings home.Settings
	Board    *board.Board
	// Actor is a role's name, or the owner's. Run is zero for the owner.
	Actor   string
	Run     task.Run
	secrets home.Secrets
}

// Open finds the home and the actor.
func Open() (*Desk, error) {
	h, err := home.Find()
	if err != nil {
		return nil, err
	}
	d := &Desk{Home: h, Actor: home.Owner}
	if d.Settings, err = h.Load(); err != nil {
		return nil, err
	}
	if d.Board, err = board.Open(h); err != nil {
		return nil, err
	}
	if err := d.identify(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desk) identify() error {
	text := os.Getenv(home.RunVar)
	if text == "" {
		d.secrets, _ = d.Home.Secrets() // a broken file must not keep the owner from stopping the crew
		return nil
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fault.Usage("%s is %q, which is not a run; unset it", home.RunVar, text)
	}
	if d.Run, err = d.Board.Run(id); err != nil {
		return err
	}
	d.Actor = d.Run.Role
	d.secrets, err = d.Home.Secrets()
	return err
}

// With makes an action of a verb that takes between least and most arguments.
func With(least, most int, verb func(*cli.Context, *Desk, []string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		args, err := cli.Args(c, least, most)
		if err != nil {
			return err
		}
		d, err := Open()
		if err != nil {
			return err
		}
		defer d.Close()
		return verb(c, d, args)
	}
}

// Close closes the board.
func (d *Desk) Close() { d.Board.Close() }

// IsOwner reports that the actor is no run.
func (d *Desk) IsOwner() bool { return d.Run.ID == 0 }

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

// clean makes text fit to store: valid, without surrounding space, and without secrets.
func (d *Desk) clean(text string) string {
	return runner.RedactText(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), d.secrets)
}

// maxRemark bounds a summary, a reason or a note, all of which go into later briefs.
const maxRemark = 64 << 10

func (d *Desk) remark(text string) (string, error) {
	if len(text) > maxRemark {
		return "", fault.Usage("the text is over the limit of 64 KiB; shorten it, and attach the rest as a file")
	}
	return d.clean(text), nil
}

// Rules are the rules of transitions that follow from the settings alone.
func Rules(h home.Home, s home.Settings) task.Rules {
	rules := task.Rules{Attempts: s.Attempts, RetryDelay: s.RetryDelay.Duration, Reserve: s.Budget.Reserve, Chief: home.Chief}
	if h.HasRole(s.Planner) {
		rules.Planner = s.Planner
	}
	return rules
}

func (d *Desk) rules() task.Rules { return Rules(d.Home, d.Settings) }

// wrongStatus is the error for a verb that does not apply to a task as it stands.
func wrongStatus(t task.Task, next string) error {
	if t.Run != 0 {
		return fault.Again("task %d is held by run %d; wait for it, or end it with `crew stop %[2]d`", t.ID, t.Run)
	}
	return fault.Usage("task %d is %s; %s", t.ID, t.Status, next)
}
