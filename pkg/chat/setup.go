package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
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
		token = secrets[TokenName]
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
	if p.run(waiting, func() bool { return p.pairing.owner != 0 }); p.pairing.owner == 0 {
		return fault.Again("the code did not come, and nothing was changed; run `crew-chat setup` again")
	}
	_, err = call[bool](ctx, c.bot(), "setMyCommands", fields{"commands": string(asJSON(commands).data)})
	c.warn(err) // they work without their menu
	_, _, err = (&sender{bridge: p.bridge}).next(ctx)
	c.warn(err) // the greeting then waits for the bridge
	return nil
}

func (p *poller) pair(c config, key string, owner int64) error {
	if err := saveToken(p.home, p.pairing.token); err != nil {
		return err
	}
	if err := durable.Write(p.home.ChatOwnerFile(), fmt.Appendln(nil, owner), 0o600); err != nil {
		return err
	}
	p.pairing.owner = owner
	return p.reply(c, mail.Message{Key: key, Body: "You are paired. " + help()})
}

// saveToken replaces the token's line in secrets.env, and keeps all others.
func saveToken(h home.Home, token string) error {
	path := h.SecretsFile()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	text, err := home.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := slices.DeleteFunc(strings.Split(strings.TrimRight(text, "\n"), "\n"), func(line string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		return strings.TrimSpace(name) == TokenName
	})
	return durable.Write(path, []byte(strings.Join(append(lines, TokenName+"="+token+"\n"), "\n")), 0o600)
}
