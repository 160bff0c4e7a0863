package shift

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"nightcrew/pkg/brief"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/home"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
)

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

// checkDeploy finds in the evening what would keep a deploy from starting in the night.
func checkDeploy(d *desk.Desk, project string) error {
	secrets, err := d.Home.Secrets()
	if err == nil {
		_, err = secrets.Grant("the deploy of "+project, d.Settings.Projects[project].DeploySecrets)
	}
	return err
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
		fmt.Fprintf(os.Stderr, "%s has uncommitted files. The crew does not see them, and work that changes\n"+
			"one of them cannot land until you commit or stash it.\n", p.Repo)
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
