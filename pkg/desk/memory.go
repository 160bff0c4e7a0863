package desk

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/memory"
	"nightcrew/pkg/task"
)

// The verbs on memory change their file inside the transaction, so the board's lock orders them.
// A crash before the commit leaves the change without its event, as a hand edit does.

// Remember adds a fact, which is the actor's own unless the edit names another role.
func (d *Desk) Remember(name string, e memory.Edit) error {
	e, err := d.checkEdit(e)
	switch {
	case err != nil:
		return err
	case !home.ValidName(name) || d.clean(name) != name:
		return fault.Usage("%q cannot be a fact's name; use up to 64 letters, digits and dashes, as in staging-db", d.clean(name))
	case e.Description == "":
		return fault.Usage("%q needs --description: the one line that briefs show", name)
	}
	f := memory.Fact{Entry: memory.Entry{Name: name, Type: "fact", Role: d.Actor}}.With(e)
	return d.onMemory("remember", func(tx *board.Tx, s memory.Store) error {
		if s.Has(name) {
			return fault.Usage("there is already a fact %q; change it with `crew-memory correct`, or choose another name", name)
		}
		return s.Put(f, d.account(tx, "added", name, f.Description))
	})
}

// Correct changes a fact, and keeps its old text in the archive.
func (d *Desk) Correct(name string, e memory.Edit, reason string) error {
	reason, err := d.reasonFor(reason, true)
	if err != nil {
		return err
	}
	if e, err = d.checkEdit(e); err != nil {
		return err
	}
	if e == (memory.Edit{}) {
		return fault.Usage("nothing to correct in %q; give --description, --body, --type or --role", name)
	}
	return d.onMemory("correct", func(tx *board.Tx, s memory.Store) error {
		f, err := s.Get(name)
		if err = cmp.Or(err, d.mayCorrect(f)); err != nil {
			return err
		}
		return s.Put(f.With(e), d.account(tx, "corrected", name, reason))
	})
}

// Forget archives a fact. For an actor who may not, it mails the request and returns who was asked.
func (d *Desk) Forget(name, reason string) (asked string, err error) {
	if reason, err = d.reasonFor(reason, !d.IsOwner()); err != nil {
		return "", err
	}
	err = d.onMemory("forget", func(tx *board.Tx, s memory.Store) error {
		f, err := s.Get(name)
		if !s.Has(name) { // a file that cannot be read as text can still be archived
			return err
		}
		if d.speaksForOwner() {
			return s.Forget(name, d.account(tx, "forgotten", name, reason))
		}
		if asked = d.Home.Recipient(home.Chief); d.Run.Depth+1 >= task.MaxDepth {
			asked = home.Owner
		}
		d.account(tx, "forget_asked", name, reason)
		tx.Mail = append(tx.Mail, task.Letter{
			From: d.Actor, To: asked, Subject: "Forget the fact " + name + "?", Depth: d.Run.Depth + 1,
			Body: fmt.Sprintf("%s\n\nThe reason: %s\n\nNothing has changed. A fact that looks stale may be the only record of why a rule exists.\n"+
				"If you agree: crew-memory forget %s --reason TEXT", f.Entry, reason, git.Quote(name)),
		})
		return nil
	})
	return asked, err
}

// Recall brings back a version from the archive, the newest if number is zero.
func (d *Desk) Recall(name string, number int, reason string) error {
	reason, err := d.reasonFor(reason, !d.IsOwner())
	if err != nil {
		return err
	}
	return d.onMemory("correct", func(tx *board.Tx, s memory.Store) error {
		_, number, err := s.Old(name, number)
		if err != nil {
			return err
		}
		if !s.Has(name) && !d.speaksForOwner() {
			return fmt.Errorf("%q was forgotten, which %s may not undo; ask with `crew-mail send %s`", name, d.Actor, d.Home.Recipient(home.Chief))
		}
		now, _ := s.Get(name) // one that cannot be read has no role
		if err := d.mayCorrect(now); err != nil {
			return err
		}
		return s.Restore(name, number, d.account(tx, "restored", name, strings.TrimSuffix(fmt.Sprintf("version %d: %s", number, reason), ": ")))
	})
}

func (d *Desk) onMemory(verb string, act func(*board.Tx, memory.Store) error) error {
	return d.do(verb, 0, func(tx *board.Tx, _ task.Task) error { return act(tx, memory.Of(d.Home)) })
}

// account records the event memory.what, and returns the same as a line for the archive.
func (d *Desk) account(tx *board.Tx, what, name, detail string) string {
	if detail != "" {
		detail = ": " + detail
	}
	tx.Events = append(tx.Events, task.Event{Type: "memory." + what, Task: d.Run.Task, Run: d.Run.ID, Role: d.Run.Role, Text: name + detail})
	return fmt.Sprintf("%s %s %s%s", tx.Now.Format(time.RFC3339), d.Actor, what, detail)
}

func (d *Desk) mayCorrect(f memory.Fact) error {
	if d.speaksForOwner() || f.Role == d.Actor {
		return nil
	}
	return fmt.Errorf("%s may correct only its own facts, and %q is not one; ask with `crew-mail send %s`",
		d.Actor, f.Name, d.Home.Recipient(cmp.Or(f.Role, home.Chief)))
}

func (d *Desk) reasonFor(text string, needed bool) (string, error) {
	text, err := d.remark(text)
	if err == nil && text == "" && needed {
		return "", fault.Usage("say why, with --reason TEXT")
	}
	return text, err
}

// checkEdit returns the edit fit to store.
func (d *Desk) checkEdit(e memory.Edit) (memory.Edit, error) {
	e.Description, e.Type = d.line(e.Description), d.clean(e.Type)
	if e.Body != nil {
		e.Body = new(d.clean(*e.Body))
	}
	switch {
	case len([]rune(e.Description)) > memory.MaxDescription:
		return e, fault.Usage("the description is over %d characters; put the rest in --body", memory.MaxDescription)
	case e.Body != nil && len(*e.Body) > maxRemark:
		return e, fault.Usage("the body is over the limit of 64 KiB; split it into several facts")
	case e.Type != "" && !home.ValidName(e.Type):
		return e, fault.Usage("%q cannot be a type; use one word, such as fact, rule or howto", e.Type)
	case e.Role != "" && e.Role != home.Owner && !d.Home.HasRole(e.Role):
		return e, fault.Usage("no role %q; name one (%s) or %s", e.Role, strings.Join(d.Home.RoleNames(), ", "), home.Owner)
	}
	return e, nil
}
