package shift

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

// A Goal says where the work that the owner asks for belongs.
type Goal struct {
	// Project names a registered project. Otherwise it is the repository that holds Dir.
	Project, Dir string
	// Setup and Gate replace what is proposed for a new project.
	Setup, Gate *string
	// Ask means that a person is there to confirm proposals and to log in.
	Ask bool
	// Examine prints what the doctor finds in a registered project, after running its setup and
	// gate if it is told to. It reports whether a finding is open.
	Examine func(project string, gate bool) (open bool, err error)
}

// Prepare checks all that a goal needs, and only then makes the home and registers the project.
// It returns the project's name.
func Prepare(h home.Home, g Goal) (string, error) {
	c, isNew, err := crewOrDefault(h)
	if err != nil {
		return "", err
	}
	p, known, err := g.project(c)
	if err != nil {
		return "", err
	}
	if known && p.Name != "" {
		if err := g.announce(p); err != nil {
			return "", err
		}
	}
	if err := checkTeam(c, g.Ask); err != nil && isNew {
		return "", fmt.Errorf("%w (`crew init` makes that file, in %s)", err, h)
	} else if err != nil {
		return "", err
	}
	if !known {
		if p, err = g.propose(p); err != nil {
			return "", err
		}
	}
	if isNew {
		if err := Init(h); err != nil {
			return "", err
		}
		fmt.Fprintf(os.Stderr, "Made the crew's home in %s.\n", h)
	}
	if known {
		return p.Name, g.vet(p, false)
	}
	p.Review = h.UsualReviewer()
	if err := h.Register(p); err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Registered the project %s in %s, where you can change these:\n  branch  %s\n  setup   %s\n  gate    %s\n  review  %s\n",
		p.Name, h.SettingsFile(), p.Branch, cmp.Or(p.Setup, "none"), cmp.Or(p.Gate, "none"), cmp.Or(p.Review, "none"))
	return p.Name, g.vet(p, true)
}

// crewOrDefault stands the crew that Init would make in for one that is not there yet.
func crewOrDefault(h home.Home) (c *home.Crew, isNew bool, err error) {
	if _, err := home.Find(); err == nil {
		c, err = h.Crew()
		return c, false, err
	}
	s := home.Defaults()
	return &home.Crew{Home: h, Settings: s, Roles: map[string]home.Role{s.Planner: {Runner: home.RunnerClaude}}}, true, nil
}

// project finds the goal's project among the crew's, or else names a new one.
func (g Goal) project(c *home.Crew) (p home.Project, known bool, err error) {
	name := g.Project
	if name == "" {
		repo, notARepo := g.discover()
		if notARepo == nil {
			if name = registered(c, repo); name == "" {
				return home.Project{Name: freeName(c, repo.Dir), Repo: repo.Dir, Branch: repo.Branch}, false, repo.Check()
			}
		} else if name = c.SoleProject(); name == "" || g.Dir != "" || !errors.Is(notARepo, git.ErrNoRepo) || emptyFolder() {
			return p, false, notARepo
		}
	}
	if name, err = c.ProjectFor(name); err != nil || name == "" {
		return p, true, err
	}
	if p = c.Projects[name]; *cmp.Or(g.Setup, &p.Setup) != p.Setup || *cmp.Or(g.Gate, &p.Gate) != p.Gate {
		return p, true, fault.Usage("the project %s is registered already; change its setup and gate in %s", name, c.SettingsFile())
	}
	opened, err := run.OpenProject(c, name)
	return opened.Project, true, err
}

func (g Goal) discover() (git.Repo, error) {
	here, _ := os.Getwd() // if it is gone, git says so
	return git.Discover(cmp.Or(g.Dir, here, "."))
}

// emptyFolder is where people start a new project, so a goal typed there is for no old one.
func emptyFolder() bool {
	entries, _ := os.ReadDir(".")
	return len(entries) == 0
}

// registered is the name of the project in that repository: the one on its branch, if there are several.
func registered(c *home.Crew, repo git.Repo) (found string) {
	here, _ := os.Stat(repo.Dir) // git has just found it
	for name, p := range c.Projects {
		if there, err := os.Stat(p.Repo); err == nil && os.SameFile(here, there) && (found == "" || p.Branch == repo.Branch) {
			found = name
		}
	}
	return found
}

func freeName(c *home.Crew, dir string) string {
	base := strings.Trim(strings.Map(func(r rune) rune {
		if home.ValidName("a" + string(r)) {
			return r
		}
		return '-'
	}, task.Clip(filepath.Base(dir), 40)), "-_")
	name := cmp.Or(base, "project")
	for n := 2; c.Projects[name].Name != "" || name == home.NoProject; n++ {
		name = fmt.Sprint(cmp.Or(base, "project"), "-", n)
	}
	return name
}
