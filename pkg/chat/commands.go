package chat

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/report"
	"nightcrew/pkg/world"
)

// A command is answered by code, so that it works when no model does. Each is safe to repeat.
type command struct {
	Name  string `json:"command"`
	About string `json:"description"`
	do    func(d *desk.Desk, rest string) (string, error)
}

var commands = []command{
	{"status", "what runs, what waits, and what needs you", status},
	{"cost", "what each role has cost today, and the last week", cost},
	{"budget", "the caps, and what is left of them", budget},
	{"pause", "start nothing more; /pause 2h ends by itself", pauseCrew},
	{"resume", "lift pauses and limits", resume},
	{"stop", "pause, and end every run with its work saved", stop},
}

func help() string {
	text := "Write or speak to the chief here. These are answered by code:\n"
	for _, c := range commands {
		text += "\n/" + c.Name + ": " + c.About
	}
	return text
}

// byCode carries out a command or an answer, and returns the reply. All else is for the chief.
func (b *bridge) byCode(c config, m *message) (reply mail.Message, ok bool) {
	if id, text, ok := answerIn(c, m); ok {
		return answer(id, c.redact(text)), true
	}
	word, rest, _ := strings.Cut(cli.Line(m.Text, maxText), " ")
	word, _, _ = strings.Cut(strings.ToLower(word), "@")
	if word == "/start" || word == "/help" {
		return mail.Message{Body: help()}, true
	}
	for _, command := range commands {
		if word != "/"+command.Name {
			continue
		}
		err := atDesk(func(d *desk.Desk) (err error) {
			reply.Body, err = command.do(d, c.redact(rest))
			return err
		})
		if err != nil {
			reply.Body = fmt.Sprintf("%s failed: %v", word, err)
		}
		return reply, true
	}
	return reply, false
}

func status(d *desk.Desk, _ string) (string, error) {
	c, err := d.Home.Crew()
	if err != nil {
		return "", err
	}
	s, err := report.StatusOf(c, d.Board)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = s.Print(&text)
	return text.String(), err
}

func cost(d *desk.Desk, _ string) (string, error) {
	now := world.Now()
	today, err := d.Board.Totals(board.Day(now))
	if err != nil {
		return "", err
	}
	text := "Today, at list price: " + board.Sum(today).Dollars()
	for _, t := range today {
		text += fmt.Sprintf("\n%s: %s (runs: %d)", t.Role, t.Dollars(), t.Runs)
	}
	week, err := d.Board.Totals(board.Day(now.AddDate(0, 0, -6)))
	return text + "\n\nThe last 7 days: " + board.Sum(week).Dollars(), err
}

func budget(d *desk.Desk, _ string) (string, error) {
	c, err := d.Home.Crew()
	if err != nil {
		return "", err
	}
	v, err := dispatch.Look(c, d.Board, world.Now())
	left := func(whose string, limit, charged float64) string {
		if limit == 0 {
			return fmt.Sprintf("\n%s: $%.2f spent, with no cap", whose, charged)
		}
		return fmt.Sprintf("\n%s: $%.2f left of $%g", whose, max(0, limit-charged), limit)
	}
	var all float64
	var roles string
	for _, role := range c.RoleNames() {
		if v.Charged[role] > 0 {
			roles += left(role, c.DayCap(role), v.Charged[role])
		}
	}
	for _, charged := range v.Charged {
		all += charged
	}
	text := c.Budget.String() + "\n" + left("Today", c.Budget.Day, all)
	if kept := c.KeptForChief() - v.Charged[home.Chief]; kept > 0 {
		text += fmt.Sprintf(", of which up to $%.2f is kept for the chief", kept)
	}
	return text + roles, err
}

func pauseCrew(d *desk.Desk, rest string) (string, error) {
	word, reason, _ := strings.Cut(rest, " ")
	if while, err := time.ParseDuration(word); err == nil && while > 0 {
		return "Paused until " + world.Now().Add(while).Local().Format("Mon 15:04") + ". Running work goes on.", d.Pause(reason, while)
	}
	return "Paused until /resume. Running work goes on.", d.Pause(rest, 0)
}

func resume(d *desk.Desk, _ string) (string, error) {
	lifted, err := d.Resume()
	var text string
	for _, h := range lifted {
		text += "Lifted: " + cli.Line(h.Reason, 200) + "\n"
	}
	return cmp.Or(text, "Nothing was paused."), err
}

func stop(d *desk.Desk, rest string) (string, error) {
	if rest != "" { // it may have meant one run
		return "", fault.Usage("it stops everything, and takes no words after it; send /stop alone, or ask the chief to cancel a task")
	}
	if err := d.Pause("stopped by the owner", 0); err != nil {
		return "", err
	}
	runs, err := d.Stop(0)
	return fmt.Sprintf("Runs asked to save their work and stop: %d. Nothing starts until /resume.", len(runs)), err
}
