package chat

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// Run bridges until ctx ends. It fails only when it cannot start.
func Run(ctx context.Context, h home.Home) error {
	if err := world.Outbound("connect to Telegram"); err != nil {
		return err
	}
	if !h.HasChat() {
		return errUnpaired
	}
	p := &poller{bridge: newBridge(h)}
	defer p.release()
	if err := p.begin(); err != nil {
		return err
	}
	var all sync.WaitGroup
	all.Go(func() { (&sender{bridge: p.bridge}).run(ctx) })
	all.Go(func() { p.attend(ctx) })
	p.run(ctx, func() bool { return false })
	all.Wait()
	return nil
}

// A poller takes updates in.
type poller struct {
	*bridge
	homeLock, botLock durable.Lock
	// bot is the one that botLock is for.
	bot    string
	offset int64
	// failures counts the failed rounds in a row. Trouble began at since, and a rival last showed at conflict.
	failures        int
	since, conflict time.Time
	// downloads counts the failed tries at the file of the update in hand.
	downloads int
	// broken is what the owner was last told about the settings.
	broken string
	// raised means that the board may have a hold about polling, and told that it is this process's.
	raised, told bool
}

func (p *poller) begin() (err error) {
	if err := os.MkdirAll(p.home.ChatFile(""), 0o700); err != nil {
		return err
	}
	if p.homeLock, err = lockAlone(p.home.LockFile("chat")); err != nil {
		return err
	}
	p.state = recall(p.home) // as the last holder left it
	p.raised = p.state.Deaf != ""
	c, err := p.config()
	if err != nil {
		return err
	}
	return p.claim(c.bot())
}

func lockAlone(path string) (durable.Lock, error) {
	lock, err := durable.Try(path, 250*time.Millisecond) // Status holds it for a moment
	if errors.Is(err, durable.ErrLocked) {
		err = fault.Again("another crew-chat is polling already (it holds %s); stop that one first", path)
	}
	return lock, err
}

// claim keeps the user's other homes from polling the same bot.
func (p *poller) claim(t bot) error {
	if p.bot == t.id() {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, "nightcrew-chat")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := lockAlone(filepath.Join(dir, t.id()+".lock"))
	if err == nil {
		p.botLock.Release()
		p.botLock, p.bot, p.offset = lock, t.id(), 0
	}
	return err
}

func (p *poller) release() {
	p.botLock.Release()
	p.homeLock.Release()
}

func (p *poller) run(ctx context.Context, done func() bool) {
	for first := true; ctx.Err() == nil && !done(); first = false {
		c, err := p.config()
		if err == nil {
			err = p.round(ctx, c, first)
		}
		if err == nil {
			p.recovered(c)
		} else if ctx.Err() == nil {
			p.offset = 0 // by the time it works again, ids may have started lower
			p.failed(c, err)
			pause(ctx, delay(err, p.failures))
		}
	}
}

// round polls once, and takes what comes. It waits for news only when it has nothing to confirm or to find out.
func (p *poller) round(ctx context.Context, c config, first bool) error {
	if err := p.claim(c.bot()); err != nil {
		return err
	}
	c.warn(p.mindSettings(c))
	wait := longPoll
	if first || p.offset != 0 {
		wait = 0
	} else if !p.since.IsZero() {
		wait = 2 * time.Second
	}
	updates, err := c.bot().updates(ctx, p.offset, wait)
	if err != nil {
		return err
	}
	p.offset = 0
	if len(updates) > 0 {
		if c, err = p.config(); err != nil || c.bot().id() != p.bot { // the wait was long
			return err
		}
	}
	for _, u := range updates {
		if err := p.take(ctx, c, u); err != nil {
			return err
		}
		p.offset, p.downloads = u.ID+1, 0
		c.warn(p.beat())
	}
	c.warn(p.beat())
	return nil
}

func (p *poller) beat() error {
	now := world.Now()
	if err := os.WriteFile(p.home.ChatHeartbeatFile(), nil, 0o600); err != nil {
		return err
	}
	return os.Chtimes(p.home.ChatHeartbeatFile(), now, now)
}
