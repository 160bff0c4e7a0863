package board

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25") }

type fataler interface{ Fatal(...any) }

func must[T any](v T, err error) func(fataler) T {
	return func(t fataler) T {
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func update(t fataler, b *Board, do func(*Tx) error) {
	if err := b.Update("test", do); err != nil {
		t.Fatal(err)
	}
}

// The counts that the board keeps must always give the ready list that the definition gives.
func TestReadyMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		b := must(Open(home.Home(t.TempDir())))(r)
		defer b.Close()
		update(r, b, func(tx *Tx) error {
			for range 40 {
				randomChange(r, tx)
			}
			return nil
		})
		all := must(Collect(b.Tasks(Filter{})))(r)
		var want []task.Task
		for _, candidate := range all {
			candidate.Dependants = 0
			waits := false
			for _, other := range all {
				waits = waits || !other.Status.Finished() && (slices.Contains(candidate.After, other.ID) || other.Epic == candidate.ID)
				if slices.Contains(other.After, candidate.ID) {
					candidate.Dependants++
				}
			}
			if candidate.Status == task.Open && !waits {
				want = append(want, candidate)
			}
		}
		slices.SortFunc(want, task.Compare)
		same := func(a, b task.Task) bool { return a.ID == b.ID }
		got := must(b.Ready(must(b.Lanes())(r), 100, func(task.Task) bool { return true }))(r)
		if !slices.EqualFunc(got, want, same) || !slices.EqualFunc(must(Collect(b.AllReady("")))(r), want, same) {
			r.Fatalf("ready is %v, want %v", got, want)
		}
		if findings := must(b.Audit())(r); len(findings) > 0 {
			r.Fatal(findings)
		}
	})
}

func randomChange(r *rapid.T, tx *Tx) {
	last := must(tx.LastTask())(r)
	some := rapid.Int64Range(1, max(last, 1))
	spec := task.Spec{
		Role: rapid.SampledFrom([]string{"a", "ab"}).Draw(r, "role"), Project: rapid.SampledFrom([]string{"", "p", "pq"}).Draw(r, "project"),
		Priority: rapid.IntRange(0, 2).Draw(r, "priority"),
	}
	if last == 0 {
		must(tx.Add(0, spec, task.Open))(r)
		return
	}
	spec.After = rapid.SliceOfNDistinct(some, 0, 2, rapid.ID).Draw(r, "after")
	t := must(tx.Task(some.Draw(r, "task")))(r)
	switch rapid.IntRange(0, 4).Draw(r, "change") {
	case 0:
		tx.Move(&t, rapid.SampledFrom(task.Statuses).Draw(r, "status"), "moved", "")
	case 1:
		spec.Epic = t.Epic
		spec.After = slices.DeleteFunc(spec.After, func(id int64) bool { return id >= t.ID })
		tx.Events = append(tx.Events, task.Event{Type: "task.edited", Task: t.ID, Spec: &spec})
	case 2:
		spec.Epic = t.ID
		fallthrough
	default:
		must(tx.Add(0, spec, task.Open))(r)
	}
	if err := tx.Flush(); err != nil {
		r.Fatal(err)
	}
}

// A writer may die before it delivers a message, or between delivering it and crossing it off.
func TestCommittedMailIsDeliveredOnce(t *testing.T) {
	h := home.Home(t.TempDir())
	b, box := must(Open(h))(t), mail.Box(h.Mailbox(home.Owner))
	defer b.Close()
	if err := os.WriteFile(h.Path("mail"), nil, 0o600); err != nil { // nothing can be delivered
		t.Fatal(err)
	}
	update(t, b, func(tx *Tx) error { tx.Tell("first", ""); tx.Tell("second", ""); return nil })
	pending := must(b.Outbox())(t)
	if err := os.Remove(h.Path("mail")); err != nil || len(pending) != 2 {
		t.Fatal(err, pending)
	}
	if box.Put(pending[0].Key, pending[0].Raw) != nil || box.MarkRead(pending[0].Key) != nil || b.Publish() != nil {
		t.Fatal("could not deliver")
	}
	unread := must(mail.Load(must(box.Unread())(t)))(t)
	if len(must(box.All())(t)) != 2 || len(unread) != 1 || unread[0].Subject != "second" || len(must(b.Outbox())(t)) != 0 {
		t.Fatalf("unread: %+v", unread)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	h := home.Home(t.TempDir())
	b := must(Open(h))(t)
	if err := b.script("PRAGMA user_version = 999"); err != nil {
		t.Fatal(err)
	}
	b.Close()
	if _, err := Open(h); fault.Code(err) != fault.ExitConfig {
		t.Fatalf("got %v", err)
	}
}
