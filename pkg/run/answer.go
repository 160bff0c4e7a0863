package run

import (
	"cmp"
	"fmt"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

// answer follows a run that has dealt with its mail. text replies to the latest message from a
// person; what the chief says goes to the owner in any case.
func (w *Wrapper) answer(tx *board.Tx, received []mail.Message, text string) error {
	goesOn, err := w.keepRequest(tx, received)
	if err != nil || w.Run.Outcome != task.OutDone || text == "" {
		return err
	}
	if goesOn && w.Run.Changed {
		text += fmt.Sprintf("\n\n[This has not landed yet. It goes on as task %d, through the gate and a review.]", w.Task.ID)
	}
	var reply task.Letter
	for _, m := range received {
		letter := task.Letter{From: w.Run.Role, To: home.Owner, Project: m.Project, Subject: m.Subject, Body: text}
		if m.From != task.Crew && !w.Crew.HasRole(m.From) {
			letter.Subject, letter.InReplyTo = "Re: "+strings.TrimPrefix(m.Subject, "Re: "), m.ID
			reply = letter
		} else if w.Run.Role == home.Chief && reply.InReplyTo == "" {
			reply = letter
		}
	}
	if reply.To != "" {
		tx.Mail = append(tx.Mail, reply)
	}
	return nil
}

// keepRequest makes an ordinary task of one that outlives its mail, as when the mail asked for a
// change. Its reviewer and its later runs then see the request, and new mail gets a new task.
func (w *Wrapper) keepRequest(tx *board.Tx, received []mail.Message) (kept bool, err error) {
	if err := tx.Flush(); err != nil {
		return false, err
	}
	t, err := tx.Task(w.Task.ID)
	if err != nil || t.Status.Finished() || len(received) == 0 {
		return false, err
	}
	if w.Run.Role == home.Chief { // the chief takes no tasks; what blocked it has been mailed
		tx.Cancel(t, t.Reason)
		return false, nil
	}
	t.Kind, t.Key, t.Depth, t.Root = "", "", w.Run.Depth, w.Run.Root
	for _, m := range received {
		t.Title = cmp.Or(cli.Line(m.Subject, 120), t.Title)
		t.Body += fmt.Sprintf("From %s: %s\n\n%s\n\n", m.From, m.Subject, task.Clip(m.Body, 32_000))
	}
	tx.Events = append(tx.Events, task.Event{Type: "task.edited", Task: t.ID, Role: t.Role, Spec: &t.Spec})
	return true, nil
}
