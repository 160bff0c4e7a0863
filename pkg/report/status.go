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

// longQuiet is how long a run may go unheard before that is worth a word.
const longQuiet = 3 * run.Beat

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
		s.Paused = &Pause{Reason: h.Reason}
		if !h.Until.IsZero() {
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
	s.Blocked = append(s.Blocked, blocked...)
	if err != nil {
		return err
	}
	lanes, err := b.Lanes()
	if err != nil {
		return err
	}
	lanes = slices.DeleteFunc(lanes, func(l board.Lane) bool { return c.Roles[l.Role].Name != "" })
	yours, err := b.Ready(lanes, listed, func(task.Task) bool { return true })
	s.Yours = append([]task.Task{}, yours...)
	if err != nil {
		return err
	}
	questions, err := b.Questions(true, 0)
	s.Questions = append([]task.Question{}, questions...)
	if err != nil {
		return err
	}
	holds, err := b.Holds()
	s.Holds = append(s.Holds, holds...)
	if err != nil {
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
	spent := s.Today.Dollars()
	if s.DayCap > 0 {
		spent += fmt.Sprintf(" of $%g", s.DayCap)
	}
	p.say("Today: %s, %s", count(s.Today.Runs, "agent run"), spent)
	var running []string
	for _, r := range s.Running {
		line := fmt.Sprintf("%s, for %s: %s", r.Name(), span(s.Time.Sub(r.Claimed)), cli.Line(r.Title, 60))
		if quiet := s.Time.Sub(r.Heard); quiet > longQuiet {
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
