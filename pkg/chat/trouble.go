package chat

import (
	"fmt"
	"net/http"
	"time"

	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/world"
)

// mindSettings tells the owner when the settings break, and when they are whole again.
func (p *poller) mindSettings(c config) error {
	now, text := "", "The settings can be read again."
	if c.broken != nil {
		now = c.broken.Error()
		text = "The settings cannot be read, so no work starts. The chat goes on with the last good ones.\n\n" + now
	}
	if now == p.broken {
		return nil
	}
	p.broken = now
	return p.reply(c, mail.Message{Body: text})
}

const (
	// patience is how long polling may fail before it is more than a hiccup.
	patience = time.Minute
	// rivalGone is how long no conflict must show. A rival that backs off lets some polls through, and takes messages all the same.
	rivalGone = 35 * time.Second
)

func (p *poller) failed(c config, err error) {
	p.failures++
	if p.since.IsZero() {
		p.since = world.Now()
	}
	status := refusalOf(err).status
	switch status {
	case http.StatusConflict:
		p.conflict = world.Now()
		err = fmt.Errorf("%w; stop the other program or webhook that uses this bot", err)
	case http.StatusUnauthorized:
		err = fmt.Errorf("%w; put a valid %s in secrets.env", err, home.ChatToken)
	}
	if reason := c.redact(err.Error()); reason != p.recall().Deaf {
		c.warn(err)
		p.remember(func(s *state) { s.Deaf = reason })
	}
	if !p.told && world.Now().Sub(p.since) >= patience {
		// Of a network that was down, the owner could hear only afterwards.
		err := atDesk(func(d *desk.Desk) error {
			return d.ChatTrouble("the chat may miss what you write: "+p.recall().Deaf, status/100 == 4)
		})
		p.raised, p.told = true, err == nil
		c.warn(err)
	}
}

func (p *poller) recovered(c config) {
	p.failures = 0
	if world.Now().Sub(p.conflict).Abs() < rivalGone {
		return
	}
	p.since, p.told = time.Time{}, false
	if p.raised {
		err := atDesk(func(d *desk.Desk) error { return d.ChatTrouble("", false) })
		p.raised = err != nil
		c.warn(err)
	}
	p.remember(func(s *state) { s.Deaf = "" })
}
