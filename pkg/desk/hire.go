package desk

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nightcrew/agents"
	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// maxRoles bounds how far the chief can grow the team.
const maxRoles = 40

// A Specialist is a role that is ready to be hired.
type Specialist struct {
	Name  string `json:"name" toml:"-"`
	About string `json:"about" toml:"about"`
	Hired bool   `json:"hired" toml:"-"`

	charter, settings string
}

// Specialists lists those that come with the toolkit.
func (d *Desk) Specialists() (list []Specialist, err error) {
	entries, err := agents.Specialists.ReadDir("specialists")
	for _, e := range entries {
		charter, _ := fs.ReadFile(agents.Specialists, "specialists/"+e.Name()+"/SYSTEM.md") // embedded, and tested
		settings, _ := fs.ReadFile(agents.Specialists, "specialists/"+e.Name()+"/agent.toml")
		s := Specialist{Name: e.Name(), Hired: d.Home.HasRole(e.Name()), charter: string(charter), settings: string(settings)}
		err = cmp.Or(err, toml.Unmarshal(settings, &s))
		list = append(list, s)
	}
	return list, err
}

// Hire adds a role: a shipped specialist, or one with the given charter. Only the owner's hiring
// of a shipped one brings that one's rights; every other gets the default rights and never more.
func (d *Desk) Hire(name, charter, about string) error {
	s, err := d.candidate(name, d.clean(charter), cli.Line(d.clean(about), 200))
	if err != nil {
		return err
	}
	if s.settings == "" || !d.IsOwner() {
		text, err := toml.Marshal(s)
		if err != nil {
			return err
		}
		s.settings = string(text) + "conversation = true\n"
	}
	return d.do("hire", 0, func(tx *board.Tx, _ task.Task) error {
		if d.Home.HasRole(name) {
			return fault.Usage("%s is on the team already; give it a task", name)
		}
		if !d.IsOwner() && len(d.Home.RoleNames()) >= maxRoles {
			return fmt.Errorf("the team has %d roles; use one of them, or ask the owner", maxRoles)
		}
		tx.Events = append(tx.Events, task.Event{Type: "role.hired", Role: name, Text: s.About})
		return durable.WriteDir(d.Home.Path("agents", name), map[string]string{"SYSTEM.md": s.charter, "agent.toml": s.settings})
	})
}

func (d *Desk) candidate(name, charter, about string) (Specialist, error) {
	reserved := []string{
		home.Owner, home.Chief, home.Conductor, home.Shipper, d.Settings.Planner, "oracle", "guardian", // these have powers by name
		task.Crew, "chat", "script", "watchdog", // code writes to the owner under these
	}
	for _, p := range d.Settings.Projects {
		reserved = append(reserved, p.Review)
	}
	for _, taken := range reserved {
		if !home.ValidName(name) || strings.EqualFold(name, taken) {
			return Specialist{}, fault.Usage("%q cannot be a new role's name; use letters, digits, - and _, and none of: %s", name, strings.Join(reserved, " "))
		}
	}
	if charter != "" {
		return Specialist{About: about, charter: charter + "\n"}, nil
	}
	shipped, err := d.Specialists()
	for _, s := range shipped {
		if s.Name == name {
			return s, err
		}
	}
	return Specialist{}, cmp.Or(err, fault.Usage("no specialist %q comes with Nightcrew (`crew hire` lists them); write its charter, and give that with --charter", name))
}
