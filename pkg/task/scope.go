package task

import (
	"strconv"
	"strings"
)

// A Scope is what a hold applies to. One that covers no run only keeps an incident open.
type Scope string

// The scopes that name nothing in particular.
const (
	Team   Scope = "team"   // every run
	Agents Scope = "agents" // every run by a role; checks and landings go on
)

// RoleScope covers a role's runs.
func RoleScope(role string) Scope { return Scope("role:" + role) }

// ProjectScope covers all runs in a project.
func ProjectScope(project string) Scope { return Scope("project:" + project) }

// landingScope covers a project's checks and landings, but for those that mend its main branch.
func landingScope(project string) Scope { return Scope("landing:" + project) }

// CIScope covers no run, and keeps what there is to say about a project's CI.
func CIScope(project string) Scope { return Scope("ci:" + project) }

// ChoreScope covers one chore.
func ChoreScope(name string) Scope { return Scope("chore:" + name) }

// Only covers one task.
func Only(id int64) Scope { return Scope("task:" + strconv.FormatInt(id, 10)) }

// providerScope is what a limit or a lost login of the run's provider holds.
func (r Run) providerScope() Scope {
	if r.Provider == "" {
		return Agents
	}
	return Scope("provider:" + r.Provider)
}

// Covers reports whether a run, real or planned, lies in the scope.
func (s Scope) Covers(r Run) bool {
	switch s {
	case Team, RoleScope(r.Role), ProjectScope(r.Project), Only(r.Task), ChoreScope(r.Chore):
		return true
	case Agents:
		return r.Step.ByAgent()
	}
	return s == landingScope(r.Project) && (r.Step == StepCheck || r.Step == StepLand) && !r.Mends
}

// project is the project that the scope names, if it names one.
func (s Scope) project() string {
	if kind, name, _ := strings.Cut(string(s), ":"); kind == "project" || kind == "landing" || kind == "push" || kind == "ci" {
		return name
	}
	return ""
}
