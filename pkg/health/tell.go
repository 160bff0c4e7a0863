package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

// prefix starts the scope of a finding's hold, and the key of its task for the Guardian role.
const prefix = "guardian:"

// maxWakes is how many tasks the Guardian role is given in a day.
const maxWakes = 3

// record puts the repairs in the ledger, and makes the holds agree with the open findings. Only
// the guardian touches these holds, so a pass with no news can tell that without the board's lock.
func (p *pass) record() error {
	holds, err := p.board.Holds()
	open := p.memory.open(false)
	over := slices.DeleteFunc(slices.Clone(holds), func(h task.Hold) bool {
		key, ours := strings.CutPrefix(string(h.Scope), prefix)
		return !ours || contains(open, key)
	})
	begun := slices.DeleteFunc(open, func(f fault.Finding) bool {
		_, known := holds.Find(task.Scope(prefix+f.Key), task.KeyFinding)
		return known
	})
	if err != nil || len(p.repairs)+len(over)+len(begun) == 0 {
		return err
	}
	return p.board.Update(actor, func(tx *board.Tx) error {
		for _, f := range p.repairs {
			tx.Events = append(tx.Events, task.Event{Type: "guardian.repaired", Text: f.Cause})
		}
		for _, h := range over {
			tx.Lift(h)
			tx.Drop = append(tx.Drop, string(h.Scope))
		}
		for _, f := range begun {
			h := task.Hold{Scope: task.Scope(prefix + f.Key), Key: task.KeyFinding, Who: task.ByOwner, Incident: true, Reason: f.String()}
			tx.Place(holds, h, p.mysteries[f.Key])
			p.wakeRole(&tx.Change, f)
		}
		return nil
	})
}

// wakeRole gives the Guardian role a new finding, if code cannot explain it. The role is
// confined, so its task holds all the evidence.
func (p *pass) wakeRole(c *task.Change, f fault.Finding) {
	m := p.memory
	m.Woken = slices.DeleteFunc(m.Woken, func(t time.Time) bool { return p.now.Sub(t).Abs() >= day })
	evidence, mystery := p.mysteries[f.Key]
	if !mystery || !p.Home.HasRole(actor) || len(m.Woken) >= maxWakes {
		return
	}
	m.Woken = append(m.Woken, p.now)
	c.Ensure = append(c.Ensure, task.Spec{
		Key: prefix + f.Key, Role: actor, Priority: 1, Author: task.Crew,
		Title: task.Clip("Explain why "+f.Cause, 200), Body: evidence,
		Accept: "The owner has one message with the likeliest cause, the evidence for it and what to change.",
	})
}

// alert tells the owner of the vital findings that have started or ended, without the board.
func (p *pass) alert() error {
	m, open := p.memory, p.memory.open(true)
	tell := func(subject, body string) error {
		return mail.Box(p.Home.Mailbox(home.Owner)).Deliver(mail.Message{Urgent: true, From: task.Crew, To: home.Owner, Subject: task.Clip(subject, 160), Body: body})
	}
	for _, f := range open {
		if !contains(m.Told, f.Key) {
			if err := tell(f.Cause, f.String()); err != nil {
				return fmt.Errorf("tell the owner: %w", err)
			}
			m.Told = append(m.Told, f)
		}
	}
	for i, f := range slices.Backward(m.Told) {
		if !contains(open, f.Key) {
			if err := tell("over: "+f.Cause, "This has ended:\n\n"+f.Cause); err != nil {
				return fmt.Errorf("tell the owner: %w", err)
			}
			m.Told = slices.Delete(m.Told, i, i+1)
		}
	}
	return nil
}

// notify passes the owner's mail on. That is dispatch's job, but dispatch may be what is broken.
func (p *pass) notify(boardWorks bool) {
	unpassed, err := mail.Unpassed(p.Home)
	switch {
	case len(unpassed) == 0:
	case boardWorks:
		err = (&desk.Desk{Home: p.Home, Settings: p.crew.Settings, Board: p.board, Actor: actor}).Notify()
	default:
		err = mail.Notify(p.Home, p.memory.Notify)
	}
	if err != nil { // the mail is in the Maildir, and the next pass tries again
		cli.Warn(actor, err)
	}
}
