package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// mailPerRun bounds the messages in one brief.
const mailPerRun = 20

// mailboxScope and a role's name make the scope that is held while its mailbox cannot be read.
const mailboxScope = "mailbox:"

// MailKey is the key of the task that answers a role's mail.
func MailKey(role string) string { return "mail:" + role }

// inboxes holds each role's unread mail that no run has been given.
type inboxes map[string][]mail.Entry

// readInboxes must be called inside a write transaction, when no message is being marked.
func readInboxes(v *View, tx *board.Tx) (inboxes, error) {
	in, broken := inboxes{}, map[task.Scope]bool{}
	for role := range v.Crew.Roles {
		unread, err := mail.Box(v.Crew.Mailbox(role)).Unread()
		scope := task.Scope(mailboxScope + role)
		broken[scope] = err != nil
		if _, held := v.Holds.Find(scope, task.KeyFinding); err != nil && !held { // the other roles' work goes on
			tx.Place(v.Holds, task.Hold{
				Scope: scope, Key: task.KeyFinding, Who: task.ByOwner, Incident: true,
				Reason: fmt.Sprintf("%s gets no mail: %v; make that a folder that you can read", role, err),
			}, "")
		}
		if len(unread) > 0 && role != home.Conductor {
			in[role] = unread
		}
	}
	for _, h := range v.Holds {
		if strings.HasPrefix(string(h.Scope), mailboxScope) && !broken[h.Scope] {
			tx.Lift(h)
		}
	}
	if len(in) == 0 {
		return in, nil
	}
	outbox, err := tx.Outbox()
	for _, p := range outbox {
		if p.Raw == nil {
			in.drop(p.Box, p.Key)
		}
	}
	for _, r := range v.Live {
		in.drop(r.Role, r.Mail...)
	}
	return in, err
}

func (in inboxes) drop(role string, keys ...string) {
	in[role] = slices.DeleteFunc(in[role], func(e mail.Entry) bool { return slices.Contains(keys, e.Key) })
}

// give hands a run of new work its role's mail, and with it the deepest of those exchanges,
// unless the owner has just spoken.
func (in inboxes) give(r *task.Run) error {
	if r.Step != task.StepWork {
		return nil
	}
	entries := in[r.Role][:min(len(in[r.Role]), mailPerRun)]
	messages, err := mail.Load(entries)
	afresh := slices.ContainsFunc(messages, func(m mail.Message) bool { return m.From == home.Owner })
	for _, m := range messages {
		if r.Mail = append(r.Mail, m.Key); m.Depth > r.Depth && !afresh {
			r.Depth, r.Root = m.Depth, cmp.Or(m.Root, r.Root)
		}
	}
	in[r.Role] = in[r.Role][len(entries):]
	return err
}

// wake makes sure that each role with mail left has a task to answer it, and reports a new one.
func (in inboxes) wake(c *home.Crew, tx *board.Tx) (added bool, err error) {
	for _, role := range slices.Sorted(maps.Keys(in)) {
		if len(in[role]) == 0 {
			continue
		}
		spec := task.Spec{
			Key: MailKey(role), Kind: task.Mail, Role: role, Project: c.SoleProject(), Priority: 1,
			Title: "Answer the mail for " + role, Author: task.Crew,
		}
		if role == home.Chief { // it reads no project, and must not wait for a clone
			spec.Project, spec.Priority = "", 0
		}
		t, err := tx.Keyed(spec.Key)
		switch {
		case err != nil:
			return false, err
		case t.ID == 0:
			tx.Ensure, added = append(tx.Ensure, spec), true
		case t.Status == task.Blocked && ownerWroteSince(in[role], t.Since): // a role must not stay deaf to the owner
			t.Charged = 0
			tx.Revive(t, "retried", "the owner wrote again", true)
		}
	}
	return added, nil
}

// ownerWroteSince leaves out a message dated ahead of the clock, which would be new after every failure.
func ownerWroteSince(unread []mail.Entry, since time.Time) bool {
	newest, _ := mail.Load(unread[max(0, len(unread)-mailPerRun):]) // what cannot be read revives nothing
	return slices.ContainsFunc(newest, func(m mail.Message) bool {
		return m.From == home.Owner && m.Arrived.After(since) && !m.Arrived.After(world.Now())
	})
}
