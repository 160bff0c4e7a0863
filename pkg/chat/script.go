package chat

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// script is the sender of what the owner's own scripts say.
const script = "script"

// Say puts m, with its Files, in the owner's mailbox. It needs neither the board nor the settings.
func Say(h home.Home, m mail.Message) error {
	c, err := scriptConfig(h, m.Project)
	if err != nil {
		return err
	}
	m.From, m.To, m.Body = script, home.Owner, strings.TrimSpace(c.redact(m.Body))
	if m.Body == "" {
		return fault.Usage("the message is empty; give its text")
	}
	m.Subject, _, _ = strings.Cut(split(m.Body, 80)[0], "\n")
	for i, f := range m.Files {
		f.Name = fileName(f.Name)
		path, err := c.keep(h, fmt.Sprint(world.Now().UnixNano(), "-", i), &f)
		if err != nil {
			return err
		}
		m.Body += "\n" + path
	}
	m.Files = nil
	if err = mail.Box(h.Mailbox(home.Owner)).Deliver(m); err == nil {
		c.warn(record("chat.said", m))
	}
	return err
}

// scriptConfig checks a script's project, and has only the secrets, to redact by.
func scriptConfig(h home.Home, project string) (c config, err error) {
	if project != "" && !home.ValidName(project) {
		return c, fault.Usage("%q cannot be a project's name; use letters, digits, - and _", project)
	}
	c.secrets, err = h.Secrets()
	return c, err
}

// Ask puts a question, and returns the answer. When the wait ends first, the question stays open,
// and asking the same again waits for that one. A timeout of zero sets none.
func Ask(ctx context.Context, h home.Home, q task.Question, timeout time.Duration) (string, error) {
	c, err := scriptConfig(h, q.Project)
	if err != nil {
		return "", err
	}
	for i, option := range q.Options {
		q.Options[i] = c.redact(option)
	}
	err = atDesk(func(d *desk.Desk) (err error) {
		q.ID, err = d.AskAbout(q.Project, c.redact(q.Text), q.Options)
		return err
	})
	if err != nil {
		return "", err
	}
	until := world.Now().Add(timeout)
	err = world.Poll(ctx, 250*time.Millisecond, func() (bool, error) {
		err := atDesk(func(d *desk.Desk) (err error) {
			q, err = d.Board.Question(q.ID)
			return err
		})
		return !q.Closed.IsZero() || timeout > 0 && world.Now().After(until), err
	})
	if q.Answer == "" && (err == nil || ctx.Err() != nil) {
		return "", fault.Again("question %d has no answer yet; ask the same again to wait longer", q.ID)
	}
	return q.Answer, err
}

// Health is how the bridge is doing.
type Health struct {
	Healthy bool   `json:"healthy"`
	Problem string `json:"problem,omitempty"`
	// Heard is when Telegram last answered a poll.
	Heard time.Time `json:"heard,omitzero"`
	// Waiting counts the owner's mail that has not gone out.
	Waiting int `json:"waiting"`
}

// Status reads the bridge's files, and makes no connection.
func Status(h home.Home) (s Health, err error) {
	if !h.HasChat() {
		return s, errUnpaired
	}
	if info, err := os.Stat(h.ChatHeartbeatFile()); err == nil {
		s.Heard = info.ModTime()
	}
	running, err := durable.Held(h.LockFile("chat"))
	switch st := recall(h); {
	case err != nil:
		return s, err
	case !running:
		s.Problem = "it is not running; `crew install` or `crew-chat run` starts it"
	case st.Deaf != "" || st.Mute != "":
		s.Problem = cli.Line(cmp.Or(st.Deaf, st.Mute), 500)
	case world.Now().Sub(s.Heard) > 3*longPoll:
		s.Problem = "it runs, but has not heard from Telegram lately; the watchdog restarts it"
	}
	unsent, err := mail.Box(h.Mailbox(home.Owner)).Unflagged()
	s.Healthy, s.Waiting = s.Problem == "", len(unsent)
	return s, err
}
