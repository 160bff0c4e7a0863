package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// shown bounds each list in a night's report.
const shown = 40

// A Night is the report on the time from Since until the status was taken.
type Night struct {
	Status
	Since  time.Time
	Landed int
	// Needs is the first section's claims. Costs are by role, and Spent is their sum.
	Needs    []Claim
	Costs    []Cost
	Spent    Cost
	Sections []Section
}

// NightOf reads the report from the board. Checkouts adds what git knows.
func NightOf(c *home.Crew, b *board.Board, since time.Time) (n Night, err error) {
	if n.Status, err = StatusOf(c, b); err != nil {
		return n, err
	}
	n.Running = slices.DeleteFunc(n.Running, func(r Running) bool { return r.Chore == dispatch.MorningChore })
	held, needs := n.Troubles()
	n.Needs = needs
	if n.Since, err = NoEarlier(b, since); err != nil {
		return n, err
	}
	n.Add(Section{Heading: "Needs you", Claims: n.Needs})
	incidents := func() error {
		s, err := Incidents(b, n.Since)
		n.Add(s)
		return err
	}
	err = b.View(func() error {
		return errors.Join(n.addLanded(b), n.addFinished(b), n.addStuck(c, b, held), incidents(), n.addChores(b), n.addCost(b))
	})
	return n, err
}

// Add appends a section, unless it is empty.
func (n *Night) Add(s Section) {
	if len(s.Claims) > 0 {
		n.Sections = append(n.Sections, s)
	}
}

// Title names the report and its time.
func (n Night) Title() string {
	const layout = "Jan 2 15:04"
	return "Nightcrew, " + n.Since.Local().Format(layout) + " to " + n.Time.Local().Format(layout)
}

// ForYou counts what needs the owner. One claim may stand for many blocked tasks.
func (n Night) ForYou() int { return len(n.Needs) + max(n.Tasks[task.Blocked]-len(n.Blocked)-1, 0) }

// Headline is the report in a few words.
func (n Night) Headline() string {
	needs := "nothing needs you"
	if n.ForYou() > 0 {
		needs = count(n.ForYou(), "thing") + " for you"
	}
	return fmt.Sprintf("%d landed; %s; %s, %s", n.Landed, needs, count(n.Spent.Runs, "agent run"), n.Spent.Total.Dollars())
}

// addDone adds a claim for each of the tasks that were marked, and returns how many were.
func (n *Night) addDone(b *board.Board, heading string, kind board.Mark, tell func(task.Task) (Claim, error)) (int, error) {
	events, all, err := b.Marked(kind, n.Since, shown)
	s := Section{Heading: heading, More: all - len(events)}
	for _, e := range events {
		t, err := b.Task(e.Task)
		if err != nil {
			return 0, err
		}
		c, err := tell(t)
		s.Claims = append(s.Claims, c)
		if err != nil {
			return 0, err
		}
	}
	n.Add(s)
	return all, err
}

func (n *Night) addLanded(b *board.Board) (err error) {
	n.Landed, err = n.addDone(b, "Landed", board.Landed, func(t task.Task) (Claim, error) {
		events, err := b.History(board.EventFilter{Task: t.ID, Types: []string{"gate.passed", "run.ended"}})
		gate, review := "no gate run of its own", "not reviewed"
		if t.Approver != "" {
			review = "approved by " + t.Approver
		}
		var proof [2]Evidence
		for _, e := range events {
			if e.Type == "gate.passed" {
				gate, proof[0] = "gate passed", ofRun("gate log", e.Run)
			} else if e.Ending != nil && e.Outcome == task.OutApproved && e.Role == t.Approver {
				review, proof[1] = "approved by "+e.Role, ofRun("review", e.Run)
				if e.Score != nil {
					review += fmt.Sprintf(", score %d", *e.Score)
				}
			}
		}
		c := about(t, fmt.Sprintf("landed in %s as %.10s; %s; %s", t.Project, t.Landed, gate, review))
		c.Evidence = append(c.Evidence, slices.DeleteFunc(proof[:], func(e Evidence) bool { return e.Run == 0 })...)
		return c, err
	})
	return err
}

func (n *Night) addFinished(b *board.Board) error {
	_, err := n.addDone(b, "Done, with nothing to land", board.Finished, func(t task.Task) (Claim, error) {
		text := "is done"
		if len(t.Attached) > 0 {
			text += ", with " + count(len(t.Attached), "attachment")
		}
		if t.Summary != "" {
			text += "; " + t.Role + " says: " + cli.Line(t.Summary, 160)
		}
		return about(t, text), nil
	})
	return err
}

// addChores tells of each chore but the report's own, whatever it is for.
func (n *Night) addChores(b *board.Board) error {
	totals, err := b.TotalsSince(n.Since)
	s := Section{Heading: "Chores"}
	for _, t := range totals {
		name := strings.Trim(t.Role, "()")
		if !t.ByCode() || name == dispatch.MorningChore {
			continue
		}
		last, err := b.LastChore(name)
		if err != nil {
			return err
		}
		if last.ID != 0 { // else it is a check or a landing
			s.Claims = append(s.Claims, Claim{
				fmt.Sprintf("%s: %d of %s went well; the last: %s", name, t.Well, count(t.Runs, "run"), Outcome(last)), []Evidence{ofRun("log", last.ID)},
			})
		}
	}
	n.Add(s)
	return err
}

func (n *Night) addCost(b *board.Board) (err error) {
	n.Costs, err = Costs(b, board.ByRole, n.Since, 0)
	if n.Spent = SumOf(n.Costs); n.Spent.Runs == 0 {
		return err
	}
	var roles []string
	for _, c := range slices.SortedStableFunc(slices.Values(n.Costs), func(a, b Cost) int { return cmp.Compare(b.Total.CostUSD, a.Total.CostUSD) }) {
		roles = append(roles, c.Key+" "+c.Total.Dollars())
	}
	claims := append([]Claim{{
		fmt.Sprintf("%s at list price: %s.", n.Spent.Total.Dollars(), strings.Join(roles, ", ")), []Evidence{{Command: "crew-ledger cost"}},
	}}, Waste(n.Costs)...)
	for i, c := range claims {
		claims[i].Evidence = []Evidence{{Command: c.Evidence[0].Command + " --since " + n.Since.Local().Format("2006-01-02T15:04:05")}}
	}
	n.Add(Section{Heading: "Cost", Claims: claims})
	return err
}
