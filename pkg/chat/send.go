package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/world"
)

const (
	// lookEvery is the time between looks at the mailboxes.
	lookEvery = 200 * time.Millisecond
	// awake is how long after the owner has written that the chief may answer in the quiet hours.
	awake = 30 * time.Minute
	// burst messages may go at once; after that Telegram wants one a second.
	burst = 15
	// keepReplies is how many sent replies are kept to recognise an update by. A batch is at most 100.
	keepReplies = 300
)

// A sender takes mail out, one message at a time and in order. Only incidents go ahead of their turn.
type sender struct {
	*bridge
	// queue holds the unsent mail that has been read from disk, by its key.
	queue map[string]mail.Message
	// paid is when all that was sent so far would have gone at one a second.
	paid time.Time
}

func (s *sender) run(ctx context.Context) {
	for failures, mute := 0, s.recall().Mute; ctx.Err() == nil; {
		c, sent, err := s.next(ctx)
		var reason string
		if err != nil && ctx.Err() == nil {
			reason = c.redact(err.Error())
		}
		if reason != mute {
			mute = s.remember(func(st *state) { st.Mute = reason }).Mute
			c.warn(err)
		}
		if err != nil {
			failures++
			pause(ctx, delay(err, failures))
		} else if failures = 0; !sent {
			pause(ctx, lookEvery)
		}
	}
}

// next sends the message whose turn it is, if there is one.
func (s *sender) next(ctx context.Context) (c config, sent bool, err error) {
	owners := mail.Box(s.home.Mailbox(home.Owner))
	waiting, err := s.waiting(s.replies(), owners)
	if err != nil || len(waiting) == 0 {
		return c, false, err
	}
	if c, err = s.config(); err != nil {
		return c, false, err
	}
	st, now := s.recall(), world.Now()
	i := slices.IndexFunc(waiting, func(m queued) bool { return m.Key == st.Sending.Key && len(st.Sending.Done) > 0 })
	if i < 0 {
		i = slices.IndexFunc(waiting, func(m queued) bool { return m.box != owners || m.Urgent })
	}
	if i < 0 {
		quiet := c.IsQuiet(now)
		i = slices.IndexFunc(waiting, func(m queued) bool { return !quiet || m.From == home.Chief && now.Sub(st.Heard) < awake })
	}
	if i < 0 {
		return c, false, nil
	}
	m := waiting[i]
	if err = s.send(ctx, c, m); hopeless(err) { // it must not hold up the rest for ever
		c.warn(err)
		if m.box == owners {
			text := fmt.Sprintf("Telegram refused a message from %s (%v). `crew-mail read` shows it.", cli.Line(m.From, 64), err)
			return c, true, errors.Join(s.reply(c, mail.Message{Key: m.Key + ".refused", Body: text}), m.box.Flag(m.Key))
		}
	} else if err != nil {
		return c, false, err
	}
	if err = m.box.MarkRead(m.Key); err == nil && m.box != owners {
		err = m.box.Archive(keepReplies)
	}
	return c, true, err
}

// hopeless reports that Telegram will never take this very request. All else is waited out.
func hopeless(err error) bool {
	r := refusalOf(err)
	return r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusBadRequest && !strings.Contains(r.reason, "chat not found")
}

type queued struct {
	mail.Message
	box mail.Box
}

// waiting lists the unsent mail of each box in turn, oldest first. It opens each message only once.
func (s *sender) waiting(boxes ...mail.Box) (all []queued, err error) {
	queue := map[string]mail.Message{}
	for _, box := range boxes {
		entries, err := box.Unflagged()
		if err != nil {
			return nil, err
		}
		var messages []mail.Message
		for _, e := range entries {
			known := []mail.Message{s.queue[e.Key]}
			if known[0].Key == "" {
				if known, err = mail.Load([]mail.Entry{e}); err != nil {
					return nil, err
				}
			}
			messages = append(messages, known...)
		}
		slices.SortStableFunc(messages, func(a, b mail.Message) int { return a.Date.Compare(b.Date) })
		for _, m := range messages {
			queue[m.Key], all = m, append(all, queued{m, box})
		}
	}
	s.queue = queue
	return all, nil
}

// pace waits until another message may go.
func (s *sender) pace(ctx context.Context) {
	owed := max(0, time.Until(s.paid))
	s.paid = time.Now().Add(owed + time.Second)
	pause(ctx, owed-burst*time.Second)
}
