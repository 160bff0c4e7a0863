package chat

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/shift"
	"nightcrew/pkg/task"
)

// nudge asks for a tick. key is that of a message for the chief, or "". Only the poller calls it.
func (b *bridge) nudge(key string) {
	select {
	case earlier := <-b.stored:
		key = cmp.Or(key, earlier)
	default:
	}
	b.stored <- key
}

// attend ticks when it is nudged. It then follows the newest message until the chief has dealt
// with it or cannot: a lost login shows only once a run has failed.
func (b *bridge) attend(ctx context.Context) {
	var awaited string
	if unread, _ := b.inbox().Unread(); len(unread) > 0 { // a crash may have come between storing and ticking
		c, _ := b.config() // only to redact
		c.warn(tick())
	}
	for {
		var again <-chan time.Time
		if awaited != "" {
			again = time.After(time.Second)
		}
		var unticked error
		select {
		case <-ctx.Done():
			return
		case key := <-b.stored:
			awaited, unticked = cmp.Or(key, awaited), tick()
		case <-again:
		}
		unread, err := b.inbox().Unread()
		c, _ := b.config() // the poller reports that
		c.warn(errors.Join(unticked, err))
		if !slices.ContainsFunc(unread, func(e mail.Entry) bool { return e.Key == awaited }) {
			awaited = ""
		} else if why := b.chiefWaits(unticked); why != "" {
			c.warn(b.reply(c, mail.Message{Key: awaited + ".waits", Body: why}))
			awaited = ""
		}
	}
}

// tick runs dispatch as a program, so that the bridge neither reaps runs nor outlives an upgrade of it.
func tick() error {
	if out, err := exec.Command(home.Program("dispatch")).CombinedOutput(); err != nil {
		return errors.New(cmp.Or(task.Clip(strings.TrimSpace(string(out)), 1000), err.Error()))
	}
	return nil
}

// chiefWaits returns what to tell the owner, or "" if an answer is on its way.
func (b *bridge) chiefWaits(unticked error) string {
	const kept = "Your message is kept, but "
	if !b.home.HasRole(home.Chief) {
		return kept + "there is no chief to answer it; `crew init` puts the chief back."
	}
	var waits error
	err := atDesk(func(d *desk.Desk) error {
		if live, err := d.Board.Live(); err != nil || slices.ContainsFunc(live, func(r task.Run) bool { return r.Role == home.Chief }) {
			return err
		}
		if unticked == nil {
			waits = shift.ChiefWaits(d)
		}
		return unticked
	})
	switch {
	case err != nil:
		return kept + "the crew cannot start the chief: " + err.Error()
	case waits != nil:
		return strings.ToUpper(waits.Error()[:1]) + waits.Error()[1:]
	}
	return ""
}
