package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A wrapper is suspect once it has missed this many heartbeats, and frozen if the same last one
// is still seen after the grace period.
const (
	stalledAfter = 12 * run.Beat
	grace        = 5 * time.Minute
)

// checkHeartbeats ends the wrappers that are alive but frozen. checkRuns then saves their work.
func (p *pass) checkHeartbeats() error {
	live, err := p.board.Live()
	heard := map[int64]time.Time{}
	suspects := slices.DeleteFunc(live, func(r task.Run) bool {
		heard[r.ID] = run.Heard(p.Home, r)
		return p.now.Sub(heard[r.ID]) < stalledAfter || run.Orphaned(p.Home, r) ||
			!p.lasted(fmt.Sprint("run ", r.ID, " at ", heard[r.ID].Unix()), grace) && !p.Check
	})
	// A wrapper beats at once when the machine wakes, but this pass may have woken first.
	within(2*time.Second, func() bool {
		suspects = slices.DeleteFunc(suspects, func(r task.Run) bool {
			return !run.Heard(p.Home, r).Equal(heard[r.ID]) || run.Orphaned(p.Home, r)
		})
		return len(suspects) == 0
	})
	for _, r := range suspects {
		f := finding(fmt.Sprint("heartbeats.", r.ID), "end the wrapper and save the work",
			"the wrapper of %s is frozen: it was last heard at %s", r.Name(), heard[r.ID].Format(time.Stamp))
		err = errors.Join(err, p.repair(f, func() error { return p.endWrapper(r) }))
	}
	return err
}

// endWrapper kills the holder of a run's lock. The kernel says who that is, at this moment.
func (p *pass) endWrapper(r task.Run) error {
	lock := p.Home.RunFile(r.ID, "lock")
	pids, err := proc.Users(lock)
	if err != nil {
		return err
	}
	if len(pids) != 1 {
		return fmt.Errorf("%d processes that can be seen have %s open; end the one that holds it", len(pids), lock)
	}
	if err := syscall.Kill(pids[0], syscall.SIGKILL); err != nil {
		return fmt.Errorf("kill process %d: %w", pids[0], err)
	}
	if !within(10*time.Second, func() bool { return run.Orphaned(p.Home, r) }) {
		return fmt.Errorf("process %d does not end on KILL; look for a disk or a mount that hangs", pids[0])
	}
	return nil
}

// within reports whether a condition comes to hold in so much real time.
func within(patience time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return world.Poll(ctx, 20*time.Millisecond, func() (bool, error) { return holds(), nil }) == nil
}

// checkRuns reaps as a tick does, for when no tick comes.
func (p *pass) checkRuns() error {
	live, err := p.board.Live()
	dead := slices.DeleteFunc(live, func(r task.Run) bool { return !run.Orphaned(p.Home, r) })
	if len(dead) == 0 {
		return err
	}
	var names []string
	for _, r := range dead {
		names = append(names, r.Name())
	}
	return p.repair(finding("runs", "end the processes, save the work and free the slot", "no wrapper is left for %s", strings.Join(names, ", ")),
		func() error { return run.Reap(p.crew, p.board) })
}

// checkOrphans ends the processes that carry the mark of a run that is over.
func (p *pass) checkOrphans() error {
	table, err := proc.Table()
	ours := strings.TrimSuffix(run.Mark(p.Home, 0), "0")
	marked := map[int64][]int{}
	for _, process := range table {
		if rest, ok := strings.CutPrefix(proc.MarkOf(process.PID), ours); ok {
			id, _ := strconv.ParseInt(rest, 10, 64) // there is no run 0
			marked[id] = append(marked[id], process.PID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(marked)) {
		r, failed := p.board.Run(id)
		mark := run.Mark(p.Home, id)
		left := slices.DeleteFunc(marked[id], func(pid int) bool { return proc.MarkOf(pid) != mark }) // it may have ended just now
		if failed == nil && r.Ending != nil && len(left) > 0 {
			failed = p.repair(finding(fmt.Sprint("orphans.", id), "end them", "%s is over, but has left the processes %v", r.Name(), left),
				func() error { return proc.EndMarked(mark) })
		}
		err = errors.Join(err, unlessUnknown(failed))
	}
	return err
}

// unlessUnknown drops the error for a task or a run that is not on the board.
func unlessUnknown(err error) error {
	if fault.Code(err) == fault.ExitUsage {
		return nil
	}
	return err
}
