package rehearse

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/health"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A verdict reads the result from the copy's board, once the span is over.
type verdict struct {
	*Result
	stage *stage
	board *board.Board
	crew  *home.Crew
	// prechecks holds each loop's ended prechecks.
	prechecks map[string][]task.Run
}

func (v *verdict) add(state health.State, key, fix, cause string) {
	if !slices.ContainsFunc(v.Findings, func(f health.Finding) bool { return f.Key == key }) {
		v.Findings = append(v.Findings, health.Finding{Finding: fault.Finding{Key: key, Cause: cause, Fix: fix}, State: state})
	}
}

func (v *verdict) found(key, fix, cause string, a ...any) {
	v.add(health.Open, key, fix, fmt.Sprintf(cause, a...))
}
func (v *verdict) note(key, fix, cause string, a ...any) {
	v.add(health.Note, key, fix, fmt.Sprintf(cause, a...))
}

// judge looks at the events after the seq before, and at how things stand.
func (v *verdict) judge(before int64) (err error) {
	if v.crew, err = v.stage.home.Crew(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(v.stage.missing)) {
		v.found("project."+name, "see `crew doctor`", "%s", v.stage.missing[name])
	}
	for _, program := range slices.Sorted(maps.Keys(v.stage.trouble)) {
		v.found("job."+program, "run it by hand", "%s failed: %s", program, v.stage.trouble[program])
	}
	return errors.Join(v.recount(before), v.judgeLoops(), v.judgeTasks())
}

func (v *verdict) judgeLoops() error {
	loops, err := loop.List(v.crew, v.board, v.To)
	holds, unread := v.board.Holds()
	for _, l := range loops {
		runs, key, try := v.prechecks[l.Name], "loop."+l.Name, "try `loop-wrap run "+l.Name+" --dry-run`"
		failed := slices.DeleteFunc(slices.Clone(runs), func(r task.Run) bool { return r.Outcome != task.OutFailed })
		switch hold, _ := holds.Against(task.Chore{Name: loop.Prefix + l.Name}.Run(), nil, v.To); {
		case l.Broken != "":
			v.found(key+".never", "then see `loop-wrap list`", "the loop %s never fires: %s", l.Name, l.Broken)
		case len(runs) == 0 && l.Due.After(v.To.Add(-time.Second)):
			v.note(key, "rehearse for longer, or "+try, "the loop %s is not due until %s", l.Name, l.Due.Local().Format(time.RFC1123))
		case len(runs) == 0:
			v.found(key+".never", "see `crew status` and `loop-wrap list`", "the loop %s never fires: %s", l.Name, cmp.Or(l.Waits, hold.Reason, "no tick started it"))
		case len(failed) == len(runs):
			v.found(key+".precheck", try+"; if it needs the network, set network = true in its loop.toml",
				"a precheck always fails (%d times): %s", len(runs), strings.TrimSuffix(failed[0].Cause+": "+failed[0].Evidence, ": "))
		case len(failed) > 0:
			v.note(key, try, "%d times in %d, %s", len(failed), len(runs), failed[0].Cause)
		case runs[0].Cause != "":
			v.note(key, "`loop-wrap run "+l.Name+"` fires it for real", "%s", runs[0].Cause)
		}
	}
	return errors.Join(err, unread)
}

// judgeTasks reports one task for each cause that keeps work waiting at the end.
func (v *verdict) judgeTasks() error {
	view, err := dispatch.Look(v.crew, v.board, v.To)
	if err != nil {
		return err
	}
	for t, err := range v.board.Tasks(board.Filter{Statuses: task.Unfinished}) {
		if err != nil {
			return err
		}
		r, wait := view.Decide(t)
		_, hasRole := v.crew.Roles[t.Role]
		overlap, overlaps := view.Holds.Find(task.Only(t.ID), task.KeyOverlap)
		unfit := slices.IndexFunc(view.Holds, func(h task.Hold) bool { return h.Key == task.KeyUnfit && h.Scope.Covers(r) })
		show := fmt.Sprintf("see `crew-board show %d`", t.ID)
		switch {
		case t.Role == home.Owner:
		case !hasRole:
			v.found("task.role."+t.Role, "put the role back, or use `crew-board edit ID --role ROLE`", "nobody can take %s: there is no role %q", t.Name(), t.Role)
		case wait != nil && strings.Contains(wait.Reason, world.ErrDryRun.Error()):
			v.note("outside."+t.Project, "only a real run can take it further", "%s needs the outside world: %s", t.Name(), wait.Reason)
		case unfit >= 0:
			v.found("task."+string(view.Holds[unfit].Scope), "then rehearse again", "nobody can take %s: %s", t.Name(), view.Holds[unfit].Reason)
		case t.Checked && v.crew.Projects[t.Project].Review == t.Role:
			v.found("task.review."+t.Project, "give the project another reviewer", "nobody can review %s: its author is the reviewer of %s", t.Name(), t.Project)
		case overlaps && strings.Contains(overlap.Reason, ".lock"):
			v.found("lock.project."+t.Project, "then rehearse again", "a lock was never obtained: %s", overlap.Reason)
		case t.Status == task.Blocked:
			v.note("blocked."+t.Role, show+"; a rehearsal's gates have no network, and its changes are a stand-in's", "%s ends up blocked: %s", t.Name(), t.Reason)
		case wait != nil && wait.Who == task.ByOwner:
			v.note("waits."+wait.Reason, show, "%s still waits: %s", t.Name(), wait)
		}
	}
	return nil
}

// nameReal has the findings speak of the real files, which are the ones to mend.
func (v *verdict) nameReal(c *home.Crew) {
	pairs := []string{string(v.stage.home), string(c.Home)}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(c.Projects))) { // app2 before app
		pairs = append(pairs, v.stage.path("projects", name), c.Projects[name].Repo)
	}
	names := strings.NewReplacer(pairs...)
	for i := range v.Findings {
		v.Findings[i].Cause = names.Replace(v.Findings[i].Cause)
	}
	for i := range v.Timeline {
		v.Timeline[i].What = names.Replace(v.Timeline[i].What)
	}
}
