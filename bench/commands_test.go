//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

// round uses each everyday command that ends by itself. # stands for the round's number, and @
// for the id that was printed last. What a command must print follows the arrow.
const round = `crew init
crew status
crew status --json -> "paused":null
crew logs LASTRUN
crew pause
dispatch
dispatch --explain
crew run --no-wait
crew stop
crew resume
crew report -> landed
crew-board add Mend-the-gauge --role builder -> ^\d+\n$
crew-board show @ -> gauge
crew-board edit @ --priority 0
crew-board note @ A-remark
crew-board dep @ --after 1
crew-board why @ -> remark
crew-board graph @ -> gauge
crew-board block @ --reason Waiting
crew-board list --status blocked -> gauge
crew-board list --table -> gauge
crew-board unblock @
crew-board cancel @
crew-board retry @
crew-board ready --limit 10 -> gauge
crew-board claim --role builder -> ^\d+\n$
crew-board renew @
crew-board done @
crew-board wait @
crew-board search remark -> gauge
crew-board search form --limit 10 -> form
crew-board ask Go-on? --option Yes -> ^\d+\n$
crew-board questions -> Go-on
crew-board answer @ Yes
crew-board import tasks.jsonl
crew-board ingest crash.log --role builder
crew-ledger add own.event Noted
crew-ledger tail -> own.event
crew-ledger tail --task 1 -> task.added
crew-ledger tail --type hold -> hold
crew-ledger tail --role oracle
crew-ledger cost -> judge
crew-ledger stats -> judge
crew-mail send owner --subject Hello --body A-line
crew-mail read --json -> A-line
crew-mail notify
crew-memory add gauge-# --description The-gauge-sticks
crew-memory correct gauge-# --description The-gauge-turns --reason Oiled
crew-memory show gauge-# -> turns
crew-memory search gauge turns -> turns
crew-memory index --role builder --about gauge -> turns
crew-memory history gauge-# -> Oiled
crew-memory backlinks gauge-#
crew-memory forget gauge-# --reason Gone
crew-charter list -> builder
crew-charter show builder -> builder
crew-deploy list
crew-hire hand# --about Helps --charter Help.
loop-wrap new loop#
loop-wrap list -> loop
conductor-wrap --summary
guardian`

// commands plays the round on three crews in turn: a new one, one after ten nights' work in one,
// and the year-old one.
func (b *bench) commands(t *testing.T, old *crewtest.Crew) {
	young, usual := workedCrew(t, usualNight)
	busy, tenfold := workedCrew(t, 10*usualNight)
	b.add(alone("a task's share of a night of 50", usual))
	b.addRatio("  of a night of 500", tenfold, "of 50", usual, 1.25)

	crews := []*crewtest.Crew{young, busy, old}
	lines := strings.Split(round, "\n")
	times := make([][3]samples, len(lines))
	for _, c := range crews {
		c.Write(c.Dir+"/tasks.jsonl", `{"title":"Oil the hinge","role":"pixel"}`+"\n")
		c.Write(c.Dir+"/crash.log", "panic: no form\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:3 +0x1d\n")
	}
	var printed [3]string
	for n := range looks {
		for i, line := range lines {
			command, prints, _ := strings.Cut(line, " -> ")
			for k, c := range crews {
				p := newProbe(prints, strings.Fields(strings.NewReplacer("#", fmt.Sprint(n), "@", printed[k], "LASTRUN", lastRun(c, old)).Replace(command))...)
				if out := b.measure(t, c, p); prints == anID {
					printed[k] = out
				}
				times[i][k] = append(times[i][k], p.wall...)
			}
		}
	}
	for i, line := range lines {
		command, _, _ := strings.Cut(line, " -> ")
		words, first := strings.Fields(command), times[i][0].median()
		b.addRatio(strings.Join(words[:min(len(words), 4)], " ")+", year-old", times[i][2].median(), "new", first, 2)
		b.addRatio("  after 500 tasks", times[i][1].median(), "new", first, 2)
	}
}

func lastRun(c, old *crewtest.Crew) string {
	if c == old {
		return fmt.Sprint(2 * finished)
	}
	return "1"
}
