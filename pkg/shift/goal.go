package shift

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"nightcrew/pkg/brief"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/sandbox"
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
	if err := checkTeam(c, g.Ask); err != nil {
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
		return p.Name, nil
	}
	p.Review = h.UsualReviewer()
	if err := h.Register(p); err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Registered the project %s in %s, where you can change these:\n  branch  %s\n  setup   %s\n  gate    %s\n  review  %s\n",
		p.Name, h.SettingsFile(), p.Branch, cmp.Or(p.Setup, "none"), cmp.Or(p.Gate, "none"), cmp.Or(p.Review, "none"))
	return p.Name, nil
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

// checkTeam refuses to start a night in which a role could not run.
func checkTeam(c *home.Crew, mayAsk bool) error {
	if _, ok := c.Roles[c.Planner]; !ok {
		return fault.Config("%s: goals go to %q, which is not a role; run `crew init` to put it back, or set planner", c.SettingsFile(), c.Planner)
	}
	if err := sandbox.Available(); err != nil && c.Confine {
		return err
	}
	secrets, err := c.Secrets()
	if err != nil {
		return err
	}
	uses := map[string]bool{}
	for _, role := range c.Roles {
		uses[role.Runner] = true
	}
	if uses[home.RunnerCodex] {
		_, missing := runner.CodexInstalled(c.CodexBin())
		if err := cmp.Or(missing, runner.CodexLoggedIn(c.CodexDir(), secrets)); err != nil {
			return err
		}
	}
	if !uses[home.RunnerClaude] {
		return nil
	}
	if _, err := runner.Installed(c.Claude); err != nil {
		return err
	}
	if err = runner.LoggedIn(c.Claude, c.ClaudeDir(), secrets); err == nil || !mayAsk {
		return err
	}
	fmt.Fprintln(os.Stderr, "The crew has a Claude login of its own, apart from yours. Log in once:")
	return Login(c.Home, c.Claude)
}

// Login has the client log in to the crew's own configuration folder.
func Login(h home.Home, c home.Claude) error {
	if _, err := runner.Installed(c); err != nil {
		return err
	}
	if err := os.MkdirAll(h.ClaudeDir(), 0o700); err != nil {
		return err
	}
	cmd := runner.Login(c, h.ClaudeDir())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("log in: %w; try `crew login` again, or put a token in %s", err, h.SecretsFile())
	}
	return runner.LoggedIn(c, h.ClaudeDir(), nil)
}

// project finds the goal's project among the crew's, or else names a new one.
func (g Goal) project(c *home.Crew) (p home.Project, known bool, err error) {
	name := g.Project
	if name == "" {
		repo, notARepo := git.Discover(cmp.Or(g.Dir, "."))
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
	if g.Setup != nil || g.Gate != nil {
		return p, true, fault.Usage("the project %s is registered already; change its setup and gate in %s", name, c.SettingsFile())
	}
	opened, err := run.OpenProject(c, name)
	return opened.Project, true, err
}

// emptyFolder is where people start a new project, so a goal typed there is for no old one.
func emptyFolder() bool {
	entries, _ := os.ReadDir(".")
	return len(entries) == 0
}

// announce says where the work will land, and has a person confirm that if it is not where they stand.
func (g Goal) announce(p home.Project) error {
	fmt.Fprintf(os.Stderr, "The goal is for the project %s: it lands on %s in %s.\n", p.Name, p.Branch, p.Repo)
	if here, _ := git.Discover(cmp.Or(g.Dir, ".")); !g.Ask || g.Project != "" || here.Branch == p.Branch {
		return nil
	}
	fmt.Fprint(os.Stderr, "That is not the branch that you are on. Go on? [y/N] ")
	if answer, _ := bufio.NewReader(os.Stdin).ReadString('\n'); !strings.HasPrefix(strings.ToLower(answer), "y") {
		return fault.Usage("nothing was filed; to land elsewhere, change [projects.%s] in crew.toml, or run this in another repository", p.Name)
	}
	return nil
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

// propose fills in the setup and the gate, and lets a person correct them.
func (g Goal) propose(p home.Project) (home.Project, error) {
	setup, gate := home.Detect(git.Repo{Dir: p.Repo, Branch: p.Branch}.Files(p.Branch))
	p.Setup, p.Gate = *cmp.Or(g.Setup, &setup), *cmp.Or(g.Gate, new(cmp.Or(gate, home.Auto)))
	if !g.Ask || g.Gate != nil {
		return p, nil
	}
	fmt.Fprintf(os.Stderr, "New project: %s, branch %s. Press Enter to accept each command, or type another, or none.\n", p.Repo, p.Branch)
	in := bufio.NewScanner(os.Stdin)
	for _, q := range []struct {
		prompt string
		value  *string
	}{{"Setup, run before work and gates", &p.Setup}, {"Gate, which each change must pass (auto: the first task sets one up)", &p.Gate}} {
		fmt.Fprintf(os.Stderr, "%s [%s]: ", q.prompt, cmp.Or(*q.value, "none"))
		if !in.Scan() {
			return p, fault.Usage("no answer; nothing was registered")
		}
		if *q.value = cmp.Or(strings.TrimSpace(in.Text()), *q.value); *q.value == "none" {
			*q.value = ""
		}
	}
	return p, nil
}

// File hands the goal to the planner, after a scaffold if the project has no gate yet. The same
// goal is not filed twice while it is unfinished, so the command can be repeated after Ctrl-C.
// deploy, unless it is "", is the command by which the owner approves deploying the result.
func File(d *desk.Desk, project, goal, deploy string) error {
	title, _, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	sum := sha256.Sum256([]byte(project + "\x00" + goal))
	spec := task.Spec{
		Title: cli.Line(title, 120), Role: d.Settings.Planner, Project: cmp.Or(project, home.NoProject),
		Priority: 1, Key: fmt.Sprintf("goal-%x", sum[:8]),
	}
	if spec.Title != strings.TrimSpace(goal) {
		spec.Body = goal
	}
	if deploy != "" {
		if err := checkDeploy(d, project); err != nil {
			return err
		}
		spec.Accept = "The goal is met. Its release and deploy follow by themselves: file no task for them, and block the goal if it must not go out."
	}
	if project != "" {
		var err error
		if spec.After, err = scaffold(d, project, goal); err != nil {
			return err
		}
	}
	id, err := d.Add(spec)
	if err != nil || deploy == "" {
		return err
	}
	return d.ApproveAhead(project, id, deploy)
}

func scaffold(d *desk.Desk, project, goal string) ([]int64, error) {
	c, err := d.Home.Crew()
	if err != nil {
		return nil, err
	}
	p, err := run.OpenProject(c, project)
	if err != nil {
		return nil, err
	}
	if dirty, _ := p.Git.Dirty(); dirty { // only a courtesy
		fmt.Fprintf(os.Stderr, "%s has uncommitted files. The crew sees only what is committed, and leaves those alone.\n", p.Repo)
	}
	if p.Resolve(p.Git.Files(p.Branch)).Gate != home.Auto || c.Mender() == "" {
		return nil, nil
	}
	id, err := d.Add(task.Spec{
		Title: "Scaffold the project, with a test command", Role: c.Mender(), Project: project, Priority: 1, Key: "scaffold-" + project,
		Body: "Set up the least that later tasks need in order to build and test the goal below: the layout, the manifest, " +
			"a .gitignore and one real test. Keep to what the repository already has, and to tools that are installed. " +
			"Do not start on the goal itself.\n\nThe goal:\n\n" + task.Clip(goal, 20_000),
		Accept: "The project has " + brief.Conventions + " Its tests pass in a fresh clone, and would fail if the code were wrong.",
	})
	return []int64{id}, err
}
