package home

import (
	"cmp"
	"maps"
	"slices"

	"nightcrew/pkg/fault"
)

// A Crew is a home with its settings and all its roles, checked against each other.
type Crew struct {
	Home
	Settings
	Roles map[string]Role
}

// Crew reads everything that scheduling and running depend on.
func (h Home) Crew() (*Crew, error) {
	settings, err := h.Load()
	if err != nil {
		return nil, err
	}
	if problem := settings.leakProblem(); problem != "" {
		return nil, fault.Config("%s: %s", h.SettingsFile(), problem)
	}
	c := &Crew{Home: h, Settings: settings, Roles: map[string]Role{}}
	for _, name := range h.RoleNames() {
		if c.Roles[name], err = h.Role(name); err != nil {
			return nil, err
		}
		if problem := c.roleProblem(c.Roles[name]); problem != "" {
			return nil, fault.Config("%s: %s", h.Path("agents", name, "agent.toml"), problem)
		}
	}
	for name, p := range c.Projects {
		if _, ok := c.Roles[p.Review]; !ok && p.Review != "" {
			return nil, fault.Config(`%s: [projects.%s] is reviewed by %q, which is not a role; name one of: %s, or set review = ""`,
				h.SettingsFile(), name, p.Review, Choices(c.Roles))
		}
	}
	return c, nil
}

func (c *Crew) roleProblem(r Role) string {
	for _, name := range r.MCP {
		if _, ok := c.MCP[name]; !ok {
			return "mcp names " + name + ", but crew.toml has no [mcp." + name + "]; add that table"
		}
	}
	return c.Leak(r.Secrets...)
}

// FindCrew is Find and then Crew.
func FindCrew() (*Crew, error) {
	h, err := Find()
	if err != nil {
		return nil, err
	}
	return h.Crew()
}

// Mender is the role for work that may touch any file, such as a scaffold or a fix of the main
// branch: builder if that owns everything, else the first role that does, else "".
func (c *Crew) Mender() string {
	for _, name := range append([]string{"builder"}, slices.Sorted(maps.Keys(c.Roles))...) {
		if r := c.Roles[name]; r.MayChange("any/file.name") && r.MayChange("Makefile") {
			return name
		}
	}
	return ""
}

// RunCap is the most that one run of a role may spend, or zero for no cap.
func (c *Crew) RunCap(role string) float64 { return cmp.Or(c.Roles[role].RunBudget, c.Budget.Run) }

// DayCap is the most that a role may spend in a day, or zero for no cap.
func (c *Crew) DayCap(role string) float64 { return cmp.Or(c.Roles[role].DayBudget, c.Budget.Role) }

// KeptForChief is what other roles may not spend of the day's cap: at most a fifth of it.
func (c *Crew) KeptForChief() float64 {
	if _, ok := c.Roles[Chief]; !ok {
		return 0
	}
	return min(c.Chief.Budget, c.Budget.Day/5)
}
