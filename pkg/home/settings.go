package home

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/fault"
)

// Settings is crew.toml, with its defaults filled in.
type Settings struct {
	Slots      int      `toml:"slots"`
	Attempts   int      `toml:"attempts"`
	RetryDelay Duration `toml:"retry_delay"`
	Conductor  string   `toml:"conductor"`
	// Planner is the role that gets goals, and may change any task.
	Planner string `toml:"planner"`
	// Notify is a command that is given each message to the owner.
	Notify []string `toml:"notify"`
	// Confine false runs everything without a sandbox.
	Confine  bool               `toml:"confine"`
	Claude   Claude             `toml:"claude"`
	Chief    ChiefSettings      `toml:"chief"`
	MCP      map[string]MCP     `toml:"mcp"`
	Codex    Codex              `toml:"codex"`
	Report   Report             `toml:"report"`
	Chat     Chat               `toml:"chat"`
	Budget   Budget             `toml:"budget"`
	Limits   Limits             `toml:"limits"`
	Watch    map[string]Watch   `toml:"watch"`
	Projects map[string]Project `toml:"-"`
}

// Claude says how to call the Claude Code client.
type Claude struct {
	Bin string            `toml:"bin"`
	Env map[string]string `toml:"env"`
}

// ChiefSettings is the [chief] table.
type ChiefSettings struct {
	// Name is what the owner calls the chief.
	Name string `toml:"name"`
	// Budget is the part of budget.day, in dollars, that other roles leave for the chief.
	Budget float64 `toml:"budget"`
}

// Budget holds the caps, in dollars at list price. Zero turns a cap off.
type Budget struct {
	Run  float64 `toml:"run"`
	Task float64 `toml:"task"`
	Role float64 `toml:"role"`
	Day  float64 `toml:"day"`
	// Reserve is the share of a subscription's usage window that is left to the owner.
	Reserve float64 `toml:"reserve"`
}

func (b Budget) String() string {
	caps := []any{b.Run, b.Task, b.Role, b.Day}
	for i, limit := range caps {
		caps[i] = fmt.Sprint("$", limit)
		if limit == 0.0 {
			caps[i] = "none"
		}
	}
	return fmt.Sprintf("Caps, at list price: %s a run, %s a task, %s a role a day, %s a day ([budget] in crew.toml).", caps...)
}

// Defaults are the settings of an empty crew.toml.
func Defaults() Settings {
	return Settings{
		Slots: 3, Attempts: 3, RetryDelay: Duration{30 * time.Second}, Conductor: "auto", Planner: "sage",
		Confine: true, Claude: Claude{Bin: "claude"}, Chief: ChiefSettings{Name: "Chief", Budget: 25},
		Budget: Budget{Run: 10, Task: 40, Role: 200, Day: 250, Reserve: 0.1},
	}
}

// Load reads and checks crew.toml.
func (h Home) Load() (Settings, error) {
	text, err := ReadFile(h.SettingsFile())
	if err != nil {
		return Settings{}, fault.Config("%w", err)
	}
	return h.parse(text)
}

func (h Home) parse(text string) (Settings, error) {
	file := struct {
		Settings
		Projects map[string]projectTable `toml:"projects"`
	}{Settings: Defaults()}
	if err := decode(h.SettingsFile(), text, &file); err != nil {
		return Settings{}, err
	}
	s := file.Settings
	s.Projects = map[string]Project{}
	for name, table := range file.Projects {
		s.Projects[name] = table.resolve(h, name)
	}
	s.Claude.Bin, s.Codex.Bin = h.resolveProgram(s.Claude.Bin), h.resolveProgram(s.Codex.Bin)
	for _, command := range s.commands() {
		if len(command) > 0 {
			command[0] = h.resolveProgram(command[0])
		}
	}
	for _, server := range s.MCP {
		h.expandProgram(server.Command)
	}
	if problem := s.problem(); problem != "" {
		return Settings{}, fault.Config("%s: %s", h.SettingsFile(), problem)
	}
	return s, nil
}

// commands lists those that run in the home, and not in a checkout.
func (s Settings) commands() [][]string {
	all := [][]string{s.Notify, s.Chat.Listen.Command, s.Chat.Speak.Command}
	for _, w := range s.Watch {
		all = append(all, w.Restart)
	}
	return all
}

func (s Settings) problem() string {
	b := s.Budget
	switch {
	case s.Slots < 1:
		return "slots must be at least 1; to start nothing, use `crew pause`"
	case s.Attempts < 1:
		return "attempts must be at least 1"
	case s.Conductor != "auto" && s.Conductor != "never":
		return `conductor must be "auto" or "never"`
	case !(min(b.Run, b.Task, b.Role, b.Day, s.Chief.Budget) >= 0):
		return "a cap under [budget] must be a number of dollars, or 0 for no cap"
	case !(b.Reserve >= 0 && b.Reserve < 1):
		return "budget.reserve must be a share from 0 to below 1, such as 0.1"
	}
	for _, name := range Credentials {
		if _, ok := s.Claude.Env[name]; ok {
			return "claude.env holds " + name + "; move it to secrets.env, where it is kept from logs"
		}
	}
	return cmp.Or(tableProblem("projects", s.Projects, Project.problem), s.Limits.problem(), tableProblem("watch", s.Watch, Watch.problem),
		tableProblem("mcp", s.MCP, MCP.problem), s.Chat.problem(), s.Report.problem())
}

// tableProblem returns the first problem of the tables [kind.NAME].
func tableProblem[T any](kind string, tables map[string]T, problem func(table T, name string) string) string {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if problem := problem(tables[name], name); problem != "" {
			return "[" + kind + "." + name + "] " + problem
		}
	}
	return ""
}

// Choices lists the keys of a table for an error message.
func Choices[V any](table map[string]V) string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(table)), ", "), "none")
}

// Variables lists an env table in order, as NAME=value.
func Variables(table map[string]string) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		env = append(env, name+"="+table[name])
	}
	return env
}
