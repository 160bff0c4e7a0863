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

// Troubles lists what is held, and what needs the owner.
func (s Status) Troubles() (held, needs []Claim) {
	for _, h := range s.Holds {
		line := cli.Line(h.Reason, 400)
		switch {
		case h.Since.After(s.Time):
			line = "no agent starts from " + Clock(h.Since) + " on"
		case h.Who == task.ByClock && h.Until.After(s.Time):
			line += " (until " + Clock(h.Until) + ")"
		case h.Until.IsZero() && (h.Key == task.KeyPause || h.Key == task.KeyUntil): // others end with their cause
			line += " (until `crew resume`)"
		}
		c := Claim{line, []Evidence{{Command: "crew-ledger tail --type hold"}}}
		if h.Who == task.ByOwner && h.Key != task.KeyUntil && h.Key != task.KeyPause {
			needs = append(needs, c)
		} else {
			held = append(held, c)
		}
	}
	for _, t := range s.Yours {
		why := "is yours to do"
		if t.Role != home.Owner {
			why = "is for " + t.Role + ", which is not a role"
		}
		needs = append(needs, about(t, why))
	}
	if len(s.Yours) == listed {
		needs = append(needs, claim("there may be more of those: `crew-board ready --role owner`"))
	}
	for _, q := range s.Questions {
		c := claim("%s asks: %s (`crew-board answer %d TEXT`)", q.Asker, cli.Line(q.Text, 200), q.ID)
		c.Evidence = []Evidence{{Command: "crew-board questions"}}
		if q.Task != 0 {
			c.Evidence = []Evidence{ofTask(q.Task)}
		}
		needs = append(needs, c)
	}
	for _, t := range s.Blocked {
		if !t.Asking {
			needs = append(needs, about(t, "is blocked: "+cli.Line(t.Reason, 200)))
		}
	}
	if more := s.Tasks[task.Blocked] - len(s.Blocked); more > 0 {
		needs = append(needs, claim("%d more are blocked: `crew-board list --status blocked`", more))
	}
	for _, f := range s.Findings {
		needs = append(needs, Claim{f.String(), []Evidence{{Command: "crew doctor"}}})
	}
	if s.Unread > 0 {
		needs = append(needs, claim("%s: `crew-mail read`", count(s.Unread, "unread message")))
	}
	return held[:min(len(held), 2*listed)], needs
}

func (s Status) troubles(p *page) {
	held, needs := s.Troubles()
	p.block("Held", texts(held))
	p.block("For you", texts(needs))
}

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
		how = "over after " + Brief(e.Time.Sub(h.Since).Seconds())
		switch {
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
