package home

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
)

// Auto as a project's gate has the setup and the gate taken from the project's own files.
const Auto = "auto"

// UsualReviewer is who reviews a new project: judge, unless the team has none.
func (h Home) UsualReviewer() string {
	if h.HasRole(judge) {
		return judge
	}
	return ""
}

// NoProject is what people type for a task that belongs to no project.
const NoProject = "none"

// A Project is a repository that the crew works on.
type Project struct {
	Name        string        `toml:"-"`
	Repo        string        `toml:"repo"`
	Branch      string        `toml:"branch"`
	Setup       string        `toml:"setup"`
	Gate        string        `toml:"-"`
	GateTimeout time.Duration `toml:"-"`
	// Review is the role that must approve each change, or "" for none.
	Review string `toml:"-"`
	// Push is the remote that the branch is pushed to after a landing, or "" for none.
	Push string `toml:"push"`
	// Secrets and Writable are given to the setup and the gate.
	Secrets  []string `toml:"secrets"`
	Writable []string `toml:"writable"`
	GitHub
	Shipping
}

// projectTable is a project as written, where "" and a missing key can differ.
type projectTable struct {
	Project
	Gate        *string  `toml:"gate"`
	GateTimeout Duration `toml:"gate_timeout"`
	Review      *string  `toml:"review"`
}

func (t projectTable) resolve(h Home, name string) Project {
	p := t.Project
	p.Name, p.Repo = name, h.Resolve(p.Repo)
	p.Writable, p.DeployWritable = h.resolveAll(p.Writable), h.resolveAll(p.DeployWritable)
	p.Branch = cmp.Or(p.Branch, "main")
	p.Gate = *cmp.Or(t.Gate, new(Auto))
	p.GateTimeout = cmp.Or(t.GateTimeout.Duration, 20*time.Minute)
	p.DeployTimeout.Duration = cmp.Or(p.DeployTimeout.Duration, 20*time.Minute)
	p.HealthTimeout.Duration = cmp.Or(p.HealthTimeout.Duration, time.Minute)
	p.Review = *cmp.Or(t.Review, new(judge))
	return p
}

func (p Project) problem(name string) string {
	switch {
	case !ValidName(name) || name == NoProject:
		return `needs another name: letters, digits, - and _, and not "none"`
	case p.Repo == "":
		return `has no repo; add repo = "/path/to/the/repository"`
	case strings.HasPrefix(p.Branch, "-") || strings.HasPrefix(p.Push, "-"):
		return "has a branch or a push remote that starts with -; correct it"
	}
	return cmp.Or(p.githubProblem(), p.shippingProblem())
}

// ProjectFor turns what was typed for --project into a task's project. A sole project is the default.
func (s Settings) ProjectFor(typed string) (string, error) {
	if _, ok := s.Projects[typed]; ok {
		return typed, nil
	}
	switch {
	case typed == NoProject:
		return "", nil
	case typed != "":
		return "", fault.Usage("no project %q in crew.toml; the projects are: %s", typed, Choices(s.Projects))
	case len(s.Projects) > 1:
		return "", fault.Usage("name the project (%s), or %q", Choices(s.Projects), NoProject)
	}
	return s.SoleProject(), nil
}

// SoleProject is the project's name where there is exactly one, else "".
func (s Settings) SoleProject() string {
	if len(s.Projects) == 1 {
		for name := range s.Projects {
			return name
		}
	}
	return ""
}

// Shipping is a project's keys for deploying. All but Deploy also apply to `crew run --deploy`.
type Shipping struct {
	Deploy   string `toml:"deploy"`
	Health   string `toml:"health"`
	Rollback string `toml:"rollback"`
	// DeployTimeout bounds the deploy, and the rollback. HealthTimeout is how long the check is tried for.
	DeployTimeout Duration `toml:"deploy_timeout"`
	HealthTimeout Duration `toml:"health_timeout"`
	// DeploySecrets and DeployWritable are given to those three commands, and the secrets to nothing else.
	DeploySecrets  []string `toml:"deploy_secrets"`
	DeployWritable []string `toml:"deploy_writable"`
	// DeployUnconfined is for commands that need what the sandbox denies, such as ~/.ssh or Docker's socket.
	DeployUnconfined bool `toml:"deploy_unconfined"`
}

func (p Project) shippingProblem() string {
	if p.Deploy != "" && strings.TrimSpace(p.Deploy) == "" {
		return "has a blank deploy; give the command, or remove the key"
	}
	for _, name := range p.DeploySecrets {
		if slices.Contains(Credentials, name) || name == CodexKey {
			return "has " + name + " in deploy_secrets, which is the model client's login; give the deploy a secret of another name"
		}
	}
	return ""
}

// Repository is where the project's work lands.
func (p Project) Repository() git.Repo { return git.Repo{Dir: p.Repo, Branch: p.Branch} }
