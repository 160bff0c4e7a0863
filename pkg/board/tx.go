package board

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Tx is a write transaction. Transitions add to its Change, which reads see after Flush.
type Tx struct {
	*Board
	task.Change
	// Quiet keeps the transaction from asking for a tick, for dispatch's own.
	Quiet bool
	seq   int64
	wakes bool
	// queued holds the keys of the mail that this transaction wrote.
	queued map[string]bool
}

// Update runs do in one transaction and publishes the result. An error means that nothing changed.
func (b *Board) Update(actor string, do func(*Tx) error) error {
	lock, err := b.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	end, err := b.ledger().End()
	if err != nil {
		return err
	}
	tx := &Tx{Board: b, Change: task.Change{Actor: actor, Now: world.Now().UTC().Truncate(time.Millisecond)}, queued: map[string]bool{}}
	err = b.transact("BEGIN IMMEDIATE", func() error {
		if tx.seq, err = b.LastSeq(); err != nil {
			return err
		}
		if end.Seq > tx.seq {
			return fault.Config("%s stops at event %d, but the ledger goes on to %d; run `crew restore`", b.file, tx.seq, end.Seq)
		}
		if err := do(tx); err != nil {
			return err
		}
		if err := tx.Flush(); err != nil || !tx.wakes || tx.Quiet {
			return err
		}
		return b.home.Wake() // before the commit, so that no crash comes between; the tick waits for the lock
	})
	if err == nil {
		b.publish(tx, end)
	}
	return err
}

// Flush writes the change so far into the transaction.
func (tx *Tx) Flush() error {
	c := tx.Change
	tx.Change = task.Change{Actor: c.Actor, Now: c.Now}
	for _, e := range c.Events {
		if err := tx.record(e); err != nil {
			return err
		}
	}
	for _, q := range c.Ask {
		if _, err := tx.Put(q); err != nil {
			return err
		}
	}
	if err := tx.withdraw(c.Withdraw); err != nil {
		return err
	}
	for _, letter := range c.Mail {
		if err := tx.post(letter); err != nil {
			return err
		}
	}
	for _, box := range slices.Sorted(maps.Keys(c.Read)) {
		if err := tx.markRead(box, c.Read[box]); err != nil {
			return err
		}
	}
	for _, spec := range c.Ensure {
		if _, err := tx.Add(0, spec, task.Open); err != nil {
			return err
		}
	}
	for _, key := range c.Drop {
		t, err := tx.Keyed(key)
		if err != nil {
			return err
		}
		if t.Status == task.Open || t.Status == task.Blocked {
			tx.Cancel(t, "no longer needed")
		}
	}
	if len(tx.Events) > 0 {
		return tx.Flush()
	}
	return nil
}

func (tx *Tx) record(e task.Event) error {
	tx.seq++
	e.Seq, e.Time, e.Actor = tx.seq, tx.Now, cmp.Or(e.Actor, tx.Actor)
	tx.wakes = tx.wakes || e.Spec != nil || e.State != nil || e.Ending != nil || e.Hold != nil || e.Question != nil
	line, err := encode(e)
	if err != nil {
		return err
	}
	return tx.apply(e, line)
}

func encode(e task.Event) ([]byte, error) {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	err := enc.Encode(e)
	return bytes.TrimSpace(line.Bytes()), err
}

// Add files a task under id, or under the next one if that is zero. If an unfinished task has
// the spec's key, it adds nothing and returns that task's id.
func (tx *Tx) Add(id int64, spec task.Spec, status task.Status) (int64, error) {
	if spec.Key != "" {
		if t, err := tx.Keyed(spec.Key); err != nil || t.ID != 0 {
			return t.ID, err
		}
	}
	if id == 0 {
		last, err := tx.LastTask()
		if err != nil {
			return 0, err
		}
		id = last + 1
	}
	spec.Author, spec.Created = cmp.Or(spec.Author, tx.Actor), tx.Now
	if spec.After == nil {
		spec.After = []int64{}
	}
	return id, tx.record(task.Event{
		Type: task.TaskAdded, Task: id, Role: spec.Role, Spec: &spec, State: &task.State{Status: status, Since: tx.Now},
	})
}

// Claim gives r an id and a slot, and makes it the one holder of t. The Conductor's run has the zero t.
func (tx *Tx) Claim(t task.Task, r task.Run) (task.Run, error) {
	last, err := tx.lastRun()
	if err != nil {
		return r, err
	}
	r.ID, r.Claimed = last+1, tx.Now
	return r, tx.record(t.Claimed(r))
}

func (tx *Tx) post(l task.Letter) error {
	key, raw, err := mail.Message{
		From: l.From, To: l.To, Subject: l.Subject, Body: l.Body,
		InReplyTo: l.InReplyTo, Depth: l.Depth, Root: l.Root, Project: l.Project, Question: l.Question, Urgent: l.Urgent,
	}.Compose()
	if err != nil {
		return err
	}
	box := tx.home.Recipient(l.To)
	tx.queued[key], tx.wakes = true, true
	if err := tx.exec("INSERT INTO outbox (box, key, raw) VALUES (?, ?, ?)", box, key, raw); err != nil {
		return err
	}
	return tx.record(task.Event{Type: "mail.sent", Actor: l.From, Role: box, Text: task.Clip(l.Subject, 300)})
}

func (tx *Tx) markRead(box string, keys []string) error {
	for _, key := range keys {
		if err := tx.exec("INSERT INTO outbox (box, key) VALUES (?, ?)", box, key); err != nil {
			return err
		}
	}
	return tx.record(task.Event{Type: "mail.read", Role: box, Text: fmt.Sprint(len(keys), " read")})
}
