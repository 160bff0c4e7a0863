// Package desk is where people, scripts and agents hand in verbs. Every verb has an actor, and
// passes the one permission table here, inside the transaction that carries it out.
//
// The actor is the run that CREW_RUN names, else the owner. A confined run cannot open the board,
// so its commands get here only through its wrapper, which sets that variable itself.
package desk

import (
	"os"
	"strconv"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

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

// clean makes text fit to store: valid, without surrounding space, and without secrets.
func (d *Desk) clean(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD") // SQLite's text ends at a NUL
	return runner.RedactText(strings.TrimSpace(text), d.secrets)
}

// line is clean, with all space folded so that the text is one line.
func (d *Desk) line(text string) string { return strings.Join(strings.Fields(d.clean(text)), " ") }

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
