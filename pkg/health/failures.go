package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nightcrew/pkg/charter"
	"nightcrew/pkg/task"
)

// A pattern is judged on the latest runs of a role, or on a project's checks and landings. It
// starts and ends at different counts, so that one good run does not make it two incidents.
const (
	patternWindow = 10
	patternStarts = 6
	patternEnds   = 2
)

// checkFailures finds what breakers miss: runs that keep failing, but not alike or not in a row.
// Code cannot say why they do, so this is what the Guardian role is for. Chores are left out: a loop
// and a deploy report their own failures.
func (p *pass) checkFailures() error {
	latest, err := p.board.Worked(p.now.Add(-day), 20*patternWindow)
	if err != nil {
		return err
	}
	holds, err := p.board.Holds()
	windows := map[task.Scope][]task.Run{}
	for _, r := range latest {
		scope := task.ProjectScope(r.Project)
		if r.Step.ByAgent() {
			scope = task.RoleScope(r.Role)
		}
		if len(windows[scope]) < patternWindow && (failed(r) || r.Outcome.Well()) {
			windows[scope] = append(windows[scope], r)
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(windows)) {
		key, window := "failures."+string(scope), windows[scope]
		failures := slices.DeleteFunc(slices.Clone(window), func(r task.Run) bool { return !failed(r) })
		_, told := holds.Find(scope, task.KeyBreaker)
		starts := len(failures) >= patternStarts && tasksIn(failures) >= task.BreakerTasks && !told
		if !starts && (!p.was.has(key) || len(failures) <= patternEnds) {
			continue
		}
		p.found(finding(key, fmt.Sprintf("start with `crew logs %d`", failures[0].ID),
			"%d of the last %d runs of %s failed", len(failures), len(window), scope))
		if scope != task.RoleScope(actor) { // it would be asked about itself
			p.mysteries[key] = evidence(window)
		}
	}
	return err
}

// failed is false for endings that are a judgement on the work, or that have a hold of their own.
func failed(r task.Run) bool {
	switch r.Outcome {
	case task.OutFailed, task.OutLost, task.OutNoProgress:
		return r.Unfit == ""
	case task.OutTimeout:
		return !r.Changed
	}
	return false
}

// tasksIn counts each of the Conductor's runs, which have no task, by itself.
func tasksIn(runs []task.Run) int {
	tasks := map[int64]bool{}
	for _, r := range runs {
		tasks[cmp.Or(r.Task, -r.ID)] = true
	}
	return len(tasks)
}

func evidence(runs []task.Run) string {
	var text strings.Builder
	text.WriteString("The runs, newest first:\n")
	for _, r := range runs {
		fmt.Fprintf(&text, "\n%s, ended %s after %.0f s and %d turns: %s\n", r.Name(), r.Ended.Local().Format("15:04:05"), r.Seconds, r.Turns, r.Outcome)
		if !failed(r) {
			continue
		}
		const tail = 600
		text.WriteString(charter.Quote(r.Cause + "\n" + r.Evidence[max(len(r.Evidence)-tail, 0):]))
	}
	return text.String()
}
