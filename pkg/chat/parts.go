package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
)

const (
	// usualLong is the default of chat.long: about three messages.
	usualLong = 12_000
	// maxPiece leaves room in a message for its heading.
	maxPiece = maxText - 320
	// maxPreview is how much of a long message stays in the chat.
	maxPreview = 600
)

// progress is how far the message with this key has gone out.
type progress struct {
	Key string
	// Done names the parts that were sent. Link is its page, and NoPage why it has none.
	Done         []string
	Link, NoPage string
}

// outgoing is one message on its way.
type outgoing struct {
	heading, title, text string
	// question is the one that it puts, and shown what state.Shown becomes once it is sent.
	question int64
	keys     *keyboard
	shown    []int64
}

// send sends the parts of a message that have not gone yet: its text, its files, and its voice.
func (s *sender) send(ctx context.Context, c config, m queued) error {
	s.remember(func(st *state) {
		if st.Sending.Key != m.Key {
			st.Sending = progress{Key: m.Key}
		}
	})
	o, isReply := compose(c, m.Message), m.box == s.replies()
	if !isReply {
		o.question = m.Question
	}
	if m.Question != 0 && !s.pose(c, &o) || o.text == "" {
		return nil
	}
	o.heading = heading(o.question, m.Project, o.heading)
	if err := s.sendText(ctx, c, o); err != nil || isReply {
		return err
	}
	paths := named(s.home, o.text)
	for i, path := range paths[:min(len(paths), maxFiles+1)] {
		err := s.sendFile(ctx, c, o, "Document", attached+"/"+path, func() (mail.File, error) {
			if i == maxFiles {
				return mail.File{}, fmt.Errorf("a message takes only %d files, and it names %d", maxFiles, len(paths))
			}
			return load(s.home, path)
		})
		if err != nil {
			return err
		}
	}
	if m.From != home.Chief || !c.Speak.On() || c.Voice == "never" || c.Voice != "always" && !s.recall().Spoke {
		return nil
	}
	return s.sendFile(ctx, c, o, "Voice", "The spoken version", func() (mail.File, error) {
		audio, err := s.speak(ctx, c, o.text)
		return mail.File{Name: "voice.ogg", Data: audio}, err
	})
}

// compose leaves out a subject that only repeats what the owner wrote, or was sent to the chief.
func compose(c config, m mail.Message) outgoing {
	o := outgoing{heading: m.From, title: cli.Line(c.redact(cmp.Or(m.Subject, m.Body)), 100), text: m.Subject + "\n\n" + m.Body}
	switch m.From {
	case home.Chief:
		o.heading = c.Chief
		if m.Body != "" && slices.ContainsFunc([]string{"Re: ", "done: ", "blocked: "}, func(p string) bool { return strings.HasPrefix(m.Subject, p) }) {
			o.text = m.Body
		}
	case home.Owner:
		o.heading = script
	}
	if strings.HasPrefix(cli.Line(m.Body, maxText), strings.TrimSuffix(cli.Line(m.Subject, maxText), "…")) { // a subject is folded, and may be cut
		o.text = m.Body
	}
	o.text = strings.TrimSpace(cli.Printable(c.redact(o.text)))
	return o
}

// once sends a part, unless that was done before.
func (s *sender) once(ctx context.Context, part string, send func() error) error {
	if slices.Contains(s.recall().Sending.Done, part) {
		return nil
	}
	s.pace(ctx)
	err := send()
	if err == nil {
		s.remember(func(st *state) { st.Sending.Done = append(st.Sending.Done, part) })
	}
	return err
}

// sendText sends a question whole, whatever its length: the owner approves what is in the chat.
func (s *sender) sendText(ctx context.Context, c config, o outgoing) error {
	text, asFile := o.text, false
	if o.question == 0 && utf8.RuneCountInString(text) > cmp.Or(c.Long, usualLong) {
		at := s.page(ctx, c, o)
		text, asFile = strings.TrimSpace(split(text, maxPreview)[0])+" …\n\n"+cmp.Or(at.Link, "The whole is in the file below."+at.NoPage), at.Link == ""
	}
	pieces := split(text, maxPiece)
	for i, piece := range pieces {
		head, keys := o.heading, o.keys
		if len(pieces) > 1 {
			head += fmt.Sprintf(" (%d/%d)", i+1, len(pieces))
		}
		if i < len(pieces)-1 {
			keys = nil
		}
		if err := s.once(ctx, fmt.Sprint("text ", i), func() error { return c.bot().sendText(ctx, c.owner, head+"\n"+piece, keys) }); err != nil {
			return err
		}
	}
	if o.keys != nil {
		s.remember(func(st *state) { st.Shown = o.shown })
	}
	if !asFile {
		return nil
	}
	return s.once(ctx, "whole", func() error {
		return c.bot().sendFile(ctx, c.owner, "Document", o.heading, mail.File{Name: "message.md", Data: []byte(o.text + "\n")})
	})
}

// page tries once to put a long message on Notion.
func (s *sender) page(ctx context.Context, c config, o outgoing) progress {
	at := s.recall().Sending
	if c.Notion.Page == "" || at.Link != "" || at.NoPage != "" {
		return at
	}
	link, err := c.publish(ctx, o.heading+": "+o.title, o.text)
	at.Link = link
	if err != nil && ctx.Err() == nil {
		at.NoPage = c.redact(fmt.Sprintf(" It has no page: %v.", err))
	}
	return s.remember(func(st *state) { st.Sending = at }).Sending
}

// sendFile says so in the file's place when that cannot be had, or Telegram will not take it.
func (s *sender) sendFile(ctx context.Context, c config, o outgoing, kind, name string, get func() (mail.File, error)) error {
	return s.once(ctx, name, func() error {
		f, err := get()
		if err == nil {
			if err = c.bot().sendFile(ctx, c.owner, kind, o.heading, f); !hopeless(err) {
				return err
			}
		}
		return c.bot().sendText(ctx, c.owner, c.redact(fmt.Sprintf("%s\n%s was not sent: %v.", o.heading, name, err)), nil)
	})
}
