package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/run"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// listed bounds each list in a status or a summary.
const listed = 10

// Status is the crew at one moment.
type Status struct {
	Time    time.Time           `json:"time"`
	Paused  *Pause              `json:"paused"`
	Slots   int                 `json:"slots"`
	Running []Running           `json:"running"`
	Tasks   map[task.Status]int `json:"tasks"`
	// Blocked holds the newest few.
	Blocked []task.Task `json:"blocked"`
	// Yours holds the first few ready tasks that no role will take.
	Yours     []task.Task     `json:"yours"`
	Questions []task.Question `json:"questions"`
	Holds     task.Holds      `json:"holds"`
	Today     board.Total     `json:"today"`
	DayCap    float64         `json:"day_cap_usd"`
	// Unread counts the owner's unread mail.
	Unread   int             `json:"unread"`
	Timers   bool            `json:"timers"`
	Findings []fault.Finding `json:"findings"`
}

// A Pause says why the team stands still. Until is nil when only the owner can end it.
type Pause struct {
	Reason string     `json:"reason"`
	Until  *time.Time `json:"until"`
}

// Running is a live run.
type Running struct {
	task.Run
	Title string    `json:"title,omitempty"`
	Heard time.Time `json:"heard"`
}

// StatusOf reads the status.
func StatusOf(c *home.Crew, b *board.Board) (Status, error) {
	s := Status{
		Time: world.Now(), Slots: c.Slots, DayCap: c.Budget.Day,
		Running: []Running{}, Blocked: []task.Task{}, Holds: task.Holds{}, Findings: []fault.Finding{},
	}
	if err := b.View(func() error { return s.read(c, b) }); err != nil {
		return s, err
	}
	if h, paused := s.Holds.Paused(s.Time); paused {
		if s.Paused = (&Pause{Reason: h.Reason}); !h.Until.IsZero() {
			s.Paused.Until = &h.Until
		}
	}
	_, s.Timers = service.Installed(c.Home)
	if f, silent := service.Silent(c.Home); silent {
		s.Findings = append(s.Findings, f)
	}
	unread, err := mail.Box(c.Mailbox(home.Owner)).Unread()
	s.Unread = len(unread)
	return s, err
}

func (s *Status) read(c *home.Crew, b *board.Board) error {
	live, err := b.Live()
	for _, r := range live {
		var t task.Task
		if r.Task != 0 && err == nil {
			t, err = b.Task(r.Task)
		}
		s.Running = append(s.Running, Running{r, t.Title, run.Heard(c.Home, r)})
	}
	if err != nil {
		return err
	}
	if s.Tasks, err = b.Counts(); err != nil {
		return err
	}
	blocked, err := board.Collect(b.Tasks(board.Filter{Statuses: []task.Status{task.Blocked}, Newest: true, Limit: listed}))
	if s.Blocked = append(s.Blocked, blocked...); err != nil {
		return err
	}
	lanes, err := b.Lanes()
	if err != nil {
		return err
	}
	lanes = slices.DeleteFunc(lanes, func(l board.Lane) bool { return c.Roles[l.Role].Name != "" })
	yours, err := b.Ready(lanes, listed, func(task.Task) bool { return true })
	if s.Yours = append([]task.Task{}, yours...); err != nil {
		return err
	}
	questions, err := b.Questions(true, 0)
	if s.Questions = append([]task.Question{}, questions...); err != nil {
		return err
	}
	holds, err := b.Holds()
	if s.Holds = append(s.Holds, holds...); err != nil {
		return err
	}
	totals, err := b.Totals(board.Day(s.Time))
	s.Today = board.Sum(totals)
	s.Today.Role = "all"
	return err
}

// Print writes the status for a person.
func (s Status) Print(w io.Writer) error {
	p := page{w: w}
	timers := "no timers: work starts only under `crew run`"
	if s.Timers {
		timers = "timers installed"
	}
	p.say("%d of %s in use; %s", s.Used(), count(s.Slots, "slot"), timers)
	p.say("Tasks: %s", s.Counts())
	if s.DayCap > 0 {
		p.say("Today: %s, %s of $%g", count(s.Today.Runs, "agent run"), s.Today.Dollars(), s.DayCap)
	} else {
		p.say("Today: %s, %s", count(s.Today.Runs, "agent run"), s.Today.Dollars())
	}
	var running []string
	for _, r := range s.Running {
		line := fmt.Sprintf("%s, for %s: %s", r.Name(), span(s.Time.Sub(r.Claimed)), cli.Line(r.Title, 60))
		if quiet := s.Time.Sub(r.Heard); quiet > 3*run.Beat {
			line += fmt.Sprintf(" (not heard for %s)", span(quiet))
		}
		running = append(running, line)
	}
	p.block("Running", strings.Join(running, "\n"))
	s.troubles(&p)
	return p.err
}

// Used counts the slots that are taken.
func (s Status) Used() int {
	return len(slices.DeleteFunc(slices.Clone(s.Running), func(r Running) bool { return r.Apart }))
}

// Counts says how many tasks have each status.
func (s Status) Counts() string {
	var parts []string
	for _, status := range task.Statuses {
		if n := s.Tasks[status]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", status))
		}
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, ", ")
}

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
		if c.Evidence = []Evidence{{Command: "crew-board questions"}}; q.Task != 0 {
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
