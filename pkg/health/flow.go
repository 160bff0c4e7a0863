package health

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/dispatch"
	"nightcrew/pkg/home"
	"nightcrew/pkg/land"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/service"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// checkScheduler finds timers that do not fire, ticks that start nothing, and tasks that no tick
// could start. It reads one task of each lane.
func (p *pass) checkScheduler() error {
	f, silent := service.Silent(p.Home)
	if silent {
		p.found(f)
	}
	_, installed := service.Installed(p.Home)
	view, err := dispatch.Look(p.crew, p.board, p.now)
	if err != nil {
		return err
	}
	lanes, err := p.board.Lanes()
	for _, lane := range lanes {
		t, err := p.board.Oldest(lane)
		if err != nil {
			return err
		}
		if _, exists := p.crew.Roles[t.Role]; t.ID != 0 && !exists && t.Role != home.Owner {
			p.found(finding("role."+t.Role, fmt.Sprintf("put the role back, or use `crew-board edit ID --role ROLE` on each of `crew-board list --role %s`", t.Role),
				"nobody can move %s: there is no role %q", t.Name(), t.Role))
		}
		const threeTicks = 15 * time.Minute
		_, wait := view.Decide(t)
		if t.ID != 0 && wait == nil && installed && !silent && p.confirmed("idle", fmt.Sprint("task ", t.ID, " at ", t.Since.Unix()), threeTicks) {
			p.found(finding("idle", "run `crew dispatch` to see why, and `crew doctor`", "%s could start, but no tick starts it", t.Name()))
		}
	}
	return err
}

// checkBlocked finds work that has come to a stop behind a blocked task. Whoever was to move that
// may be gone: a planner's task about it can be cancelled, and a message overlooked.
func (p *pass) checkBlocked() error {
	blocked, err := board.Collect(p.board.Tasks(board.Filter{Statuses: []task.Status{task.Blocked}}))
	var ids []int64
	for _, t := range blocked {
		if p.now.Sub(t.Since) < day || t.Dependants == 0 && t.Epic == 0 {
			continue
		}
		if rescue, err := p.board.Keyed(task.RescueKey(t.ID)); err != nil {
			return err
		} else if rescue.Step() == "" {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) > 0 {
		p.found(finding("blocked", "see `crew-board show ID`, then unblock or cancel each",
			"other work waits for tasks that have been blocked for over a day, and that only you can move: %s", task.Clip(fmt.Sprint(ids), 200)))
	}
	return err
}

// checkRemotes retries the pushes that failed, and finds branches that their upstream has left behind.
func (p *pass) checkRemotes() error {
	holds, err := p.board.Holds()
	for _, name := range slices.Sorted(maps.Keys(p.crew.Projects)) {
		project, key := p.crew.Projects[name], "behind."+name
		if _, held := holds.Find(land.PushScope(name), task.KeyFinding); held {
			err = errors.Join(err, land.Push(p.board, project))
		}
		const offline = 3 * time.Hour // a laptop often is
		switch remote, commits, failed := project.Repository().Behind(); {
		case errors.Is(failed, world.ErrDryRun):
		case failed != nil && p.confirmed(key, name, offline):
			p.found(finding(key, "the crew goes on with what is there", "%s cannot be compared with its upstream: %v", name, failed))
		case commits > 0:
			p.found(finding(key, "pull it in "+project.Repo+", so that the crew builds on current code",
				"the branch %s of %s is %d commits behind %s", project.Branch, name, commits, remote))
		}
	}
	return err
}

// checkLoops finds the loops that are silent: overdue, or without work for longer than they
// expect. A tick reports broken files, and a firing its broken precheck.
func (p *pass) checkLoops() error {
	loops, err := loop.List(p.crew, p.board, p.now)
	if err != nil || len(loops) == 0 {
		return err
	}
	holds, err := p.board.Holds()
	if _, paused := holds.Paused(p.now); paused { // which starts no incident, and ends none
		p.found(p.was.Findings...)
		return err
	}
	const late, twoPasses = time.Hour, 15 * time.Minute // a machine that has just woken catches up
	for _, l := range loops {
		key, fix := "loop."+l.Name, "see `loop-wrap list`, and try `loop-wrap run "+l.Name+"`"
		switch {
		case l.Broken != "":
		case p.now.Sub(l.Due) > late && p.confirmed(key, key, twoPasses):
			p.found(finding(key, fix, "the loop %s has not fired since it was due at %s: %s",
				l.Name, l.Due.Local().Format(time.Stamp), cmp.Or(l.Waits, "no precheck has come to its end")))
		case l.Starved && p.confirmed(key, key, twoPasses):
			p.found(finding(key, fix+"; its precheck may no longer see the work",
				"the loop %s has done no work since %s, which is longer than its expect_work", l.Name, l.Worked.Local().Format(time.Stamp)))
		}
	}
	return err
}
