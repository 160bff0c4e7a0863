//go:build bench

package bench

import (
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
)

// history times everyday commands on a year-old crew, each in turn with the same command on a new one.
func (b *bench) history(t *testing.T, old *crewtest.Crew) {
	young := newCrew(t)
	young.Do("crew-board", "add", "The first task", "--role", "builder")
	for _, command := range [][]string{
		{"crew", "status"},
		{"crew-board", "list", "--status", "blocked"},
		{"crew-board", "note", "1", "A remark"},
		{"crew-board", "questions"},
		{"crew-board", "search", "remark"},
		{"crew-ledger", "tail"},
		{"crew-ledger", "tail", "--task", "1"},
		{"crew-ledger", "tail", "--type", "hold"},
		{"crew-ledger", "tail", "--type", "run"},
		{"crew-ledger", "tail", "--role", "oracle"},
		{"crew-mail", "send", "owner", "--subject", "Hello", "--body", "A line"},
		{"crew-mail", "read", "--json"},
	} {
		then, now := newProbe("", command...), newProbe("", command...)
		for range looks {
			b.measure(t, young, then)
			b.measure(t, old, now)
		}
		b.addRatio(strings.Join(command[:min(len(command), 4)], " ")+", 1M events", now.wall.median(), "on a new crew", then.wall.median(), 2)
	}
}

// slots works off a backlog of tasks that take a second each, and gives the time that slots lie idle.
func (b *bench) slots(t *testing.T) {
	const tasks, slots = 30, 3
	c := newCrew(t)
	c.Role("sleeper", "crew-board done; exec sleep 1")
	c.Feed(strings.Repeat(`{"title":"A second","role":"sleeper"}`+"\n", tasks), "crew-board", "import")
	began := time.Now()
	c.Do("crew", "run")
	took := span(time.Since(began))
	if done := len(c.Events("task.done")); done != tasks {
		t.Fatalf("%d tasks are done", done)
	}
	b.addRatio("30 one-second tasks in 3 slots", took, "with no gaps", span(tasks/slots*time.Second), 1/0.95)
}
