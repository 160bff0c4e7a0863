package desk

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// DeployKind is that of the proposals to deploy a commit. Only code makes them.
const DeployKind = "deploy"

// advanceLasts is how long an approval in advance holds. After that the owner is asked.
const advanceLasts = 24 * time.Hour

func enactDeploy(c *home.Crew, tx *board.Tx, q task.Question) error {
	s, err := tx.Shipment(q.Proposal.Name)
	if err != nil {
		return err
	}
	if _, ok := c.Projects[s.Project]; !ok || s.Stage != task.Asked || s.Question != q.ID {
		return fault.Usage("that release, or its project, is gone; answer %s", task.Decline)
	}
	s.Approved = true
	return tx.Stage(&s, task.Queued, "")
}

// ship carries out one of the owner's verbs on the shipment of a project, as that was typed.
func (d *Desk) ship(typed string, act func(*board.Tx, *task.Shipment) error) error {
	project, err := d.Settings.ProjectFor(typed)
	if err != nil {
		return err
	}
	if project == "" {
		return fault.Usage("only a project can be deployed; the projects are: %s", home.Choices(d.Settings.Projects))
	}
	return d.do("deploy", 0, func(tx *board.Tx, _ task.Task) error {
		s, err := tx.Shipment(project)
		if err != nil {
			return err
		}
		return cmp.Or(act(tx, &s), d.Home.Wake())
	})
}

// Deploy queues a commit of a project's branch, or its tip, with the owner's approval.
func (d *Desk) Deploy(project, commit string) (queued task.Shipment, err error) {
	err = d.ship(project, func(tx *board.Tx, s *task.Shipment) error {
		p := d.Settings.Projects[s.Project]
		switch {
		case p.Deploy == "":
			return fault.Config(`%s: [projects.%s] has no deploy command; add deploy = "COMMAND"`, d.Home.SettingsFile(), p.Name)
		case s.Stage == task.Queued || s.Stage.UnderWay():
			return fault.Again("%s; wait for that, or use `crew deploy cancel`", s.Summary())
		}
		if commit, err = p.Repository().Landed(commit); err != nil {
			return err
		}
		err = tx.Queue(s, task.Release{Commit: commit, Command: p.Deploy, Approved: true})
		queued = *s
		return err
	})
	return queued, err
}

// Withhold drops a project's release that has not begun, and an approval in advance.
func (d *Desk) Withhold(project string) error {
	return d.ship(project, func(tx *board.Tx, s *task.Shipment) error {
		waits := s.Stage == task.Queued || s.Stage == task.Asked
		switch {
		case s.Stage.UnderWay():
			return fault.Again("%s; `crew stop %d` ends that where it stands", s.Summary(), s.Run)
		case s.Advance != nil:
			s.Advance = nil
			tx.Ship(*s, "unapproved", s.Project)
		case !waits:
			return fault.Usage("%s has no release that waits, and no approval", s.Project)
		}
		if !waits {
			return nil
		}
		return tx.Stage(s, task.Withheld, "you cancelled it")
	})
}

// ApproveAhead approves one deploy by command, of what a goal comes to. Where the team has a
// Shipper, it files the release after the goal. It may be repeated.
func (d *Desk) ApproveAhead(project string, goal int64, command string) (err error) {
	a := task.Advance{Task: goal, Goal: goal, Command: strings.TrimSpace(command)}
	if d.Home.HasRole(home.Shipper) {
		if a.Task, err = d.Add(releaseOf(project, goal)); err != nil {
			return err
		}
	}
	return d.ship(project, func(tx *board.Tx, s *task.Shipment) error {
		a.Until, s.Advance = tx.Now.Add(advanceLasts), &a
		tx.Ship(*s, "approved", a.Command)
		return nil
	})
}

func releaseOf(project string, goal int64) task.Spec {
	id := strconv.FormatInt(goal, 10)
	return task.Spec{
		Title: "Prepare the release of task " + id, Role: home.Shipper, Project: project, Priority: 1, After: []int64{goal}, Key: "release-" + id,
		Body:   "The owner has approved this deploy in advance: what you hand in goes out with no further question. Block if the goal is not fit to go out.",
		Accept: "The changelog says what users get, and the version is raised where the project has one.",
	}
}
