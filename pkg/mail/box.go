// Package mail keeps RFC 5322 messages in Maildir folders that mail programs can share.
//
// A message is unread until it has the S flag, in new or in cur. Listing moves nothing, so a
// reader that dies loses nothing; it marks messages only once it has dealt with them.
package mail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/emersion/go-maildir"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/world"
)

// A Box is the path of a Maildir, which is made on first delivery.
type Box string

// An Entry is a message's place in its box.
type Entry struct{ Key, path, flags string }

func (b Box) path(names ...string) string {
	return filepath.Join(append([]string{string(b)}, names...)...)
}

// Init makes the folders.
func (b Box) Init() error {
	if err := os.MkdirAll(filepath.Dir(string(b)), 0o700); err != nil {
		return err
	}
	return maildir.Dir(b).Init()
}

// Deliver adds a message, durably.
func (b Box) Deliver(m Message) error {
	key, raw, err := m.Compose()
	if err != nil {
		return err
	}
	return b.Put(key, raw)
}

// Put delivers what Compose returned. go-maildir's own delivery neither syncs nor takes a key.
func (b Box) Put(key string, raw []byte) error {
	if err := b.Init(); err != nil {
		return err
	}
	if err := durable.WriteVia(b.path("tmp"), b.path("new", key), raw, 0o600); err != nil {
		return err
	}
	now := world.Now()
	_ = os.Chtimes(b.path("new", key), now, now) // a reader may have moved it already
	return nil
}

// Has reports whether the box holds the key, read or not.
func (b Box) Has(key string) (bool, error) {
	entries, err := b.list(func(e Entry) bool { return e.Key == key })
	return len(entries) > 0, err
}

// Unread lists the unread messages without opening them.
func (b Box) Unread() ([]Entry, error) { return b.list(Entry.unread) }

// Unflagged lists the unread messages that Flag has not set aside.
func (b Box) Unflagged() ([]Entry, error) {
	return b.list(func(e Entry) bool { return e.unread() && !e.has(maildir.FlagFlagged) })
}

// Flag sets a message aside for a person, and leaves it unread.
func (b Box) Flag(key string) error { return b.mark(maildir.FlagFlagged, key) }

// All lists every message without opening them.
func (b Box) All() ([]Entry, error) { return b.list(func(Entry) bool { return true }) }

func (e Entry) has(flag maildir.Flag) bool { return strings.ContainsRune(e.flags, rune(flag)) }

func (e Entry) unread() bool { return !e.has(maildir.FlagSeen) && !e.has(maildir.FlagTrashed) }

// list reads new before cur, which is the way that messages move, so that it misses none.
func (b Box) list(keep func(Entry) bool) (entries []Entry, err error) {
	for _, sub := range []string{"new", "cur"} {
		dir, err := os.Open(b.path(sub))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		names, err := dir.Readdirnames(0)
		if err := errors.Join(err, dir.Close()); err != nil {
			return nil, err
		}
		for _, name := range names {
			key, flags, _ := strings.Cut(name, ":2,")
			if e := (Entry{Key: key, flags: flags}); name[0] != '.' && keep(e) {
				e.path = b.path(sub, name)
				entries = append(entries, e)
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries, nil
}

// Load reads messages, oldest first. One that another reader has just moved is left out.
func Load(entries []Entry) (messages []Message, err error) {
	for _, e := range entries {
		f, err := os.Open(e.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		m := unreadable(e.path, err)
		if err == nil {
			m = parse(f, e.path)
			_ = f.Close() // only read
		} else if !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if info, err := os.Stat(e.path); err == nil {
			m.Arrived = info.ModTime()
		}
		if m.Date.IsZero() {
			m.Date = m.Arrived
		}
		m.Key = e.Key
		messages = append(messages, m)
	}
	slices.SortStableFunc(messages, func(a, b Message) int { return a.Date.Compare(b.Date) })
	return messages, nil
}

// Find lists those of the keys that are in the box.
func (b Box) Find(keys []string) ([]Entry, error) {
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	return b.list(func(e Entry) bool { return wanted[e.Key] })
}

// MarkRead marks the messages with these keys, durably. It may be repeated.
func (b Box) MarkRead(keys ...string) error { return b.mark(maildir.FlagSeen, keys...) }

func (b Box) mark(flag maildir.Flag, keys ...string) error {
	entries, err := b.Find(keys)
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := b.Init(); err != nil {
		return err
	}
	for _, e := range entries {
		flags := []rune(e.flags + string(flag))
		slices.Sort(flags)
		err := os.Rename(e.path, b.path("cur", e.Key+":2,"+string(slices.Compact(flags))))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // gone: another reader has dealt with it
			return fmt.Errorf("mark mail: %w", err)
		}
	}
	return errors.Join(durable.SyncDir(b.path("cur")), durable.SyncDir(b.path("new")))
}

// Archive moves all but the newest keep read messages to the subfolder .Archive, so that
// looking for unread mail stays quick.
func (b Box) Archive(keep int) error {
	read, err := b.list(func(e Entry) bool { return e.has(maildir.FlagSeen) })
	if err != nil || len(read) <= 2*keep {
		return err
	}
	old, archive := read[:len(read)-keep], Box(b.path(".Archive"))
	if err := archive.Init(); err != nil {
		return err
	}
	for _, e := range old {
		if err := os.Rename(e.path, archive.path("cur", filepath.Base(e.path))); err != nil {
			return err
		}
	}
	return durable.SyncDir(archive.path("cur"))
}
