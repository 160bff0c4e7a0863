// Package chat bridges one private Telegram chat and the Maildirs: what the owner writes goes to the
// chief's mailbox, and the owner's mailbox goes out. Only crew-chat links it.
//
// Coming in, an update is confirmed only once its effect is on disk. What it becomes, mail for the
// chief or a reply by code, has a key made from the message itself, so that one which Telegram hands
// over again is recognised. No offset is stored, because update ids can start again lower.
//
// Going out, a message is marked read once all its parts are sent. Telegram has no way to send
// exactly once: a crash or a lost answer can repeat the one part that was under way.
//
// Neither direction needs the board or readable settings. The board is opened only for the moment
// of a command, an answer or an event. Text goes out as plain text, under a first line that code writes.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// self is the sender of replies by code, and the actor of the bridge's events.
const self = "chat"

// A config is all that the bridge is told. It is read afresh for each piece of work.
type config struct {
	settings
	secrets home.Secrets
	owner   int64
	// broken says why some of it is older than the files.
	broken error
}

type settings struct {
	home.Chat
	Chief, SoleProject string
}

func (c config) bot() bot {
	return bot{cmp.Or(strings.TrimRight(c.URL, "/"), "https://api.telegram.org"), c.secrets[home.ChatToken]}
}

func (c config) redact(text string) string {
	return runner.RedactText(strings.ToValidUTF8(text, "\uFFFD"), c.secrets)
}

// state is what the bridge remembers across restarts.
type state struct {
	// Settings are the last that could be read.
	Settings *settings
	// Heard is when the owner last wrote to the chief, and Spoke that it was a voice note.
	Heard time.Time
	Spoke bool
	// Shown lists the questions whose whole text is in the chat. Only they get buttons.
	Shown   []int64
	Sending progress
	// Deaf and Mute say why polling, or sending, fails.
	Deaf, Mute string
}

func recall(h home.Home) (s state) {
	data, _ := os.ReadFile(h.ChatFile("state.json")) // without it, at worst one message is repeated
	_ = json.Unmarshal(data, &s)
	return s
}

type bridge struct {
	home home.Home
	// stored gets the key of the newest message for the chief.
	stored chan string
	// pairing is set during Setup.
	pairing *pairing

	mu      sync.Mutex
	state   state
	secrets home.Secrets
}

func newBridge(h home.Home) *bridge {
	return &bridge{home: h, stored: make(chan string, 1), state: recall(h)}
}

// remember changes the state and returns it. What cannot be saved still holds until a restart.
func (b *bridge) remember(change func(*state)) state {
	b.mu.Lock()
	defer b.mu.Unlock()
	before, _ := json.Marshal(b.state) // it always encodes
	change(&b.state)
	if after, _ := json.Marshal(b.state); string(after) != string(before) {
		if err := durable.Write(b.home.ChatFile("state.json"), after, 0o600); err != nil {
			cli.Warn(home.ChatProgram, err)
		}
	}
	return b.state
}

func (b *bridge) recall() state { return b.remember(func(*state) {}) }

// config falls back on the last settings and secrets that could be read, and fails only without any.
func (b *bridge) config() (c config, err error) {
	loaded, badSettings := b.home.Load()
	secrets, badSecrets := b.home.Secrets()
	if badSecrets == nil && b.pairing == nil {
		badSecrets = checkToken(secrets[home.ChatToken])
	}
	last := b.remember(func(s *state) {
		if badSettings == nil {
			s.Settings = &settings{loaded.Chat, loaded.Chief.Name, loaded.SoleProject()}
		}
		if badSecrets == nil {
			b.secrets = secrets
			if b.pairing != nil {
				b.secrets[home.ChatToken] = b.pairing.token
			}
		}
		c.secrets = b.secrets
	})
	c.broken = cmp.Or(badSettings, badSecrets)
	if last.Settings == nil || c.secrets == nil {
		return c, c.broken
	}
	c.settings = *last.Settings
	text, _ := home.ReadFile(b.home.ChatOwnerFile())
	if c.owner, _ = strconv.ParseInt(strings.TrimSpace(text), 10, 64); c.owner <= 0 && b.pairing == nil {
		return c, errUnpaired
	}
	return c, nil
}

var errUnpaired = fault.Config("no owner is paired; run `crew-chat setup`")

func (c config) warn(err error) {
	if err != nil {
		cli.Warn(home.ChatProgram, errors.New(c.redact(err.Error())))
	}
}

// replies holds what code says in the chat. It goes out before the owner's mail, and at any hour.
func (b *bridge) replies() mail.Box { return mail.Box(b.home.ChatFile("replies")) }

// reply queues m, unless one with its key was queued before.
func (b *bridge) reply(c config, m mail.Message) error {
	if has, err := b.replies().Has(m.Key); has || err != nil {
		return err
	}
	m.From, m.To, m.Body = self, home.Owner, c.redact(m.Body)
	return b.replies().Deliver(m)
}

// atDesk has the board open for just one piece of work, because `crew restore` needs it closed.
func atDesk(do func(*desk.Desk) error) error {
	d, err := desk.Open()
	if err != nil {
		return err
	}
	defer d.Close()
	return do(d)
}

// record puts mail that was delivered without the board in the ledger. The mail stands if this fails.
func record(kind string, m mail.Message) error {
	err := atDesk(func(d *desk.Desk) error {
		return d.Board.Update(m.From, func(tx *board.Tx) error {
			tx.Events = append(tx.Events, task.Event{Type: kind, Text: m.Subject})
			return nil
		})
	})
	if err != nil {
		return fmt.Errorf("the message is stored, but the ledger will not show it: %w", err)
	}
	return nil
}

// pause returns when the span has passed by either the crew's clock or the machine's, or ctx ends.
func pause(ctx context.Context, span time.Duration) {
	until := world.Now().Add(span)
	ctx, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	_ = world.Poll(ctx, 100*time.Millisecond, func() (bool, error) { return !world.Now().Before(until), nil }) // callers look at ctx
}
