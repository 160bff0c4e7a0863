package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
)

// codeLife is how long a pairing code is good for.
const codeLife = 10 * time.Minute

type pairing struct {
	token, code string
	// owner is whoever has sent the code.
	owner int64
}

func (p *pairing) accepts(m *message) bool {
	return p.owner == 0 && m.Chat.ID == m.From.ID && strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(m.Text, "/start")), p.code)
}

// Setup prints a one-time code, and makes whoever sends it to the bot the owner. With no token it
// uses that of secrets.env. Nothing is changed until the code has come.
func Setup(ctx context.Context, h home.Home, token string, out io.Writer) error {
	secrets, err := h.Secrets()
	if token == "" {
		token = secrets[home.ChatToken]
	}
	if err := errors.Join(err, checkToken(token)); err != nil {
		return err
	}
	p := &poller{bridge: newBridge(h)}
	p.pairing = &pairing{token: token, code: rand.Text()[:12]}
	defer p.release()
	if err := p.begin(); err != nil {
		return err
	}
	c, err := p.config()
	if err := errors.Join(err, c.broken); err != nil {
		return err
	}
	me, err := call[struct{ Username string }](ctx, c.bot(), "getMe", nil)
	if err != nil {
		return fmt.Errorf("%s; check the token and the network", c.redact(err.Error()))
	}
	fmt.Fprintf(out, "Within 10 minutes, open https://t.me/%[1]s?start=%[2]s\nor send @%[1]s this code: %[2]s\n", me.Username, p.pairing.code)
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		pause(waiting, codeLife)
		cancel()
	}()
	p.run(waiting, func() bool { return p.pairing.owner != 0 })
	if p.pairing.owner == 0 {
		return fault.Again("the code did not come, and nothing was changed; run `crew-chat setup` again")
	}
	_, err = call[bool](ctx, c.bot(), "setMyCommands", fields{"commands": string(asJSON(commands).data)})
	c.warn(err) // they work without their menu
	_, _, err = (&sender{bridge: p.bridge}).next(ctx)
	c.warn(err) // the greeting then waits for the bridge
	return nil
}

func (p *poller) pair(c config, key string, owner int64) error {
	if err := p.home.SetSecret(home.ChatToken, p.pairing.token); err != nil {
		return err
	}
	if err := durable.Write(p.home.ChatOwnerFile(), fmt.Appendln(nil, owner), 0o600); err != nil {
		return err
	}
	p.pairing.owner = owner
	return p.reply(c, mail.Message{Key: key, Body: "You are paired. " + help()})
}
