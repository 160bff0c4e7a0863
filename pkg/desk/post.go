package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// Send mails a role or the owner, and returns whose mailbox got it. An exchange among agents that
// has gone on for task.MaxDepth messages goes to the owner instead, which ends it.
func (d *Desk) Send(to, subject, body string) (box string, err error) {
	l := task.Letter{From: d.Actor, To: to, Project: d.Run.Project, Subject: d.clean(subject), Body: d.clean(body)}
	switch {
	case !home.ValidName(to):
		return "", fault.Usage("cannot mail %q; name a role (%s) or %s", to, strings.Join(d.Home.RoleNames(), ", "), home.Owner)
	case l.Subject == "" && l.Body == "":
		return "", fault.Usage("the message is empty; give --subject, and the body on stdin")
	case len(l.Subject) > 4*maxTitle:
		return "", fault.Usage("the subject is over %d bytes; put the rest in the body", 4*maxTitle)
	}
	if !d.IsOwner() {
		l.Depth, l.Root = d.Run.Depth+1, d.Run.Root
	}
	if l.Depth >= task.MaxDepth && to != home.Owner {
		l.Body = fmt.Sprintf("Agents have passed this matter on %d times, so this message for %s came to you instead.\n\n%s", l.Depth, to, l.Body)
		l.To = home.Owner
	}
	return d.Home.Recipient(l.To), d.do("send", 0, func(tx *board.Tx, _ task.Task) error {
		tx.Mail = append(tx.Mail, l)
		return nil
	})
}

// Mailbox returns a mailbox that the actor may read, with all committed mail in it.
func (d *Desk) Mailbox(name string) (mail.Box, error) {
	if !d.IsOwner() && name != d.Actor {
		return "", fmt.Errorf("%s may read only its own mail", d.Actor)
	}
	if name != home.Owner && !d.Home.HasRole(name) {
		return "", fault.Usage("no mailbox %q; name a role (%s) or %s", name, strings.Join(d.Home.RoleNames(), ", "), home.Owner)
	}
	return mail.Box(d.Home.Mailbox(name)), d.Board.Publish()
}

// MarkRead marks messages. It does nothing for a run, whose mail is read when the run ends well.
func (d *Desk) MarkRead(name string, messages []mail.Message) error {
	if !d.IsOwner() || len(messages) == 0 {
		return nil
	}
	return d.do("read", 0, func(tx *board.Tx, _ task.Task) error {
		tx.Read = map[string][]string{}
		for _, m := range messages {
			tx.Read[name] = append(tx.Read[name], m.Key)
		}
		return nil
	})
}

// NotifyScope is held while the notify command fails.
const NotifyScope task.Scope = "notify"

// Notify passes the owner's new mail to the notify command. A failure is held, so that it shows
// in the status and is tried again later.
func (d *Desk) Notify() error {
	if err := d.permit("notify", task.Task{}); err != nil || len(d.Settings.Notify) == 0 {
		return err
	}
	failure := mail.Notify(d.Home, d.Settings.Notify)
	if world.DryRun() { // the command was not tried, so nothing is known about it
		return failure
	}
	return errors.Join(failure, d.do("notify", 0, func(tx *board.Tx, _ task.Task) error {
		holds, err := tx.Holds()
		old, known := holds.Find(NotifyScope, task.KeyUnfit)
		if failure != nil && (!known || !old.Active(tx.Now)) { // else it is the same outage, seen twice
			tx.Place(holds, task.Hold{
				Scope: NotifyScope, Key: task.KeyUnfit, Who: task.ByOwner, Reason: failure.Error(), Probe: true,
				Tries: old.Tries + 1, Until: tx.Now.Add(task.Backoff(time.Minute, old.Tries+1, time.Hour)),
			}, "")
		} else if known && failure == nil {
			tx.Lift(old)
		}
		return err
	}))
}

// ownFamilies are the families of event that only the toolkit writes, since reports believe them.
// Runs may not write watch.* either; the watchdog, which links no board, writes those as the owner.
var ownFamilies = []string{
	"task", "run", "check", "land", "gate", "hold", "mail", "question", "memory", "role", "loop", "deploy", "charter",
	"chat", "ci", "release", "crash", "guardian", "board", "report",
}

// Record adds an event of the caller's own to the ledger. Only the owner may name another actor.
func (d *Desk) Record(kind, text, actor string, id int64) error {
	family, _, _ := strings.Cut(kind, ".")
	switch {
	case !home.ValidName(strings.ReplaceAll(kind, ".", "-")):
		return fault.Usage("%q cannot be an event's type; use letters, digits and dots, as in backup.finished", kind)
	case slices.Contains(ownFamilies, strings.ToLower(family)), strings.EqualFold(family, "watch") && !d.IsOwner():
		return fault.Usage("the types %s.* are the crew's own; choose another, such as my.%s", family, kind)
	case actor != "" && !d.IsOwner():
		return fmt.Errorf("%s may not speak as another; leave out --actor", d.Actor)
	}
	text, err := d.remark(text)
	if err != nil {
		return err
	}
	return d.do("record", id, func(tx *board.Tx, _ task.Task) error {
		tx.Events = append(tx.Events, task.Event{Type: kind, Actor: d.clean(actor), Task: cmp.Or(id, d.Run.Task), Run: d.Run.ID, Role: d.Run.Role, Text: text})
		return nil
	})
}
