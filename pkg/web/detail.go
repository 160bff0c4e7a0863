package web

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/git"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
)

// How many bytes a page shows of a patch, and reads of each log.
const (
	patchLimit = 128 << 10
	logLimit   = 1 << 20
)

// A diff is a patch in stretches of lines that have the same colour. Note says what it lacks.
type diff struct {
	Stretches []mark
	Note      string
}

func colourOf(line string) string {
	switch {
	case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return "file"
	case line[0] == '+':
		return "added"
	case line[0] == '-':
		return "removed"
	case line[0] == '@':
		return "hunk"
	}
	return ""
}

// diffOf shows a commit that has landed, or else one in the task's checkout. It is nil if there is no commit.
func (v *visit) diffOf(t task.Task, commit string) *diff {
	p, known := v.crew.Projects[t.Project]
	if commit == "" || !known {
		return nil
	}
	repo, work := p.Repository(), git.Checkout{Dir: v.crew.WorkDir(t.ID)}
	var patch string
	var whole bool
	_, err := os.Stat(work.Dir)
	switch {
	case commit == t.Landed:
		patch, whole, err = repo.Patch(commit, patchLimit)
	case err != nil && t.Landed != "":
		d := v.diffOf(t, t.Landed)
		d.Note = "The task's checkout is gone, so this is what landed in the end. " + d.Note
		return d
	case err != nil:
		return &diff{Note: "The task's checkout is gone, and with it this commit."}
	default:
		patch, whole, err = repo.Proposed(work, commit, patchLimit)
	}
	d := &diff{}
	for lines := slices.Collect(strings.Lines(cli.Printable(patch))); len(lines) > 0; {
		colour, n := colourOf(lines[0]), 1
		for n < len(lines) && colourOf(lines[n]) == colour {
			n++
		}
		d.Stretches, lines = append(d.Stretches, mark{Tone: colour, Label: strings.Join(lines[:n], "")}), lines[n:]
	}
	switch {
	case err != nil:
		d.Note = err.Error()
	case !whole:
		d.Note = fmt.Sprintf("This is the first %d KiB of %.10s.", patchLimit>>10, commit)
	case patch == "":
		d.Note = "It changes nothing."
	}
	return d
}

func (v *visit) task() error {
	id, err := cli.ID(v.query.Get("id"))
	if err != nil {
		return err
	}
	var page struct {
		report.Why
		Diff *diff
	}
	if page.Why, err = report.WhyOf(v.crew.Home, v.board, id); err != nil {
		return err
	}
	if page.Landed != "" {
		page.Diff = v.diffOf(page.Task, page.Landed)
	} else if page.Changed {
		page.Diff = v.diffOf(page.Task, page.Commit)
	}
	v.Title, v.Body, v.Still = fmt.Sprint("Task ", id), page, page.Status.Finished()
	return nil
}

func (v *visit) run() error {
	id, err := cli.ID(v.query.Get("id"))
	if err != nil {
		return err
	}
	var page struct {
		Run  task.Run
		Task task.Task
		Logs []report.Log
		Diff *diff
	}
	if page.Run, err = v.board.Run(id); err == nil && page.Run.Task != 0 {
		page.Task, err = v.board.Task(page.Run.Task)
	}
	if err != nil {
		return err
	}
	if e := page.Run.Ending; e != nil && (e.Changed || e.Outcome == task.OutLanded) {
		page.Diff = v.diffOf(page.Task, e.Commit)
	}
	page.Logs, err = report.Tails(v.crew.Home, page.Run, logLimit)
	v.Title, v.Body, v.Still = fmt.Sprint("Run ", id), page, page.Run.Ending != nil
	return err
}
