package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Incidents lists what has healed or was repaired from a time on, newest first.
func Incidents(b *board.Board, since time.Time) (Section, error) {
	events, all, err := b.Marked(board.Healed, since, shown)
	s := Section{Heading: "Incidents", More: all - len(events)}
	for _, e := range events {
		s.Claims = append(s.Claims, incident(e))
	}
	return s, err
}

// incident tells what an event with the mark Healed was about, and how that ended.
func incident(e task.Event) Claim {
	how := strings.ReplaceAll(e.Type, ".", " ")
	if h := e.Hold; h != nil {
		switch how = "over after " + Brief(e.Time.Sub(h.Since).Seconds()); {
		case e.Actor == home.Owner:
			how += ", when you lifted it"
		case h.Probe:
			how += ", when a trial run went well"
		case h.Due(e.Time):
			how += ", when its time was up"
		default:
			how += ", as " + cmp.Or(e.Actor, "the crew") + " found"
		}
	}
	return Claim{
		fmt.Sprintf("%s: %s (%s)", e.Time.Local().Format("Jan 2 15:04"), cli.Line(e.Text, 200), how),
		[]Evidence{{Command: "crew-ledger tail --type " + e.Type + " --since " + e.Time.Local().Format("2006-01-02T15:04")}},
	}
}
