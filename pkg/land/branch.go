package land

import (
	"cmp"
	"fmt"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// maxWatched bounds the commits of one branch whose CI is awaited at a time.
const maxWatched = 8

// A branchCI is what the board keeps about the CI of a project's branch.
type branchCI struct {
	// Awaited is oldest first.
	Awaited []awaited `json:"awaited,omitempty"`
	// Fix is the latest fix task. Fixes counts those since the branch was last green.
	Fix   int64 `json:"fix,omitempty"`
	Fixes int   `json:"fixes,omitempty"`
}

type awaited struct {
	task.Watch
	// Passed over means that a later commit has its result, so this one's says nothing of the branch.
	PassedOver bool `json:"passed_over,omitempty"`
}

// ciName names a project's chore, its entry on the board, and its fix task.
func ciName(project string) string { return "ci:" + project }

func greenKey(project, commit string) string { return "ci-green:" + project + ":" + commit }

func (s branchCI) find(commit string) int {
	return slices.IndexFunc(s.Awaited, func(a awaited) bool { return a.Commit == commit })
}

// CIGreen tells how CI stands for exactly this commit, given in full. It reads only the board, so
// it can be called in a tick. A project that watches no CI is always green. Neither green nor
// pending means that CI failed, never finished, or was never watched for this commit: see WatchCI.
func CIGreen(b *board.Board, p home.Project, commit string) (green, pending bool, err error) {
	if p.Slug == "" {
		return true, false, nil
	}
	if green, err = board.Kept[bool](b, greenKey(p.Name, commit)); green || err != nil {
		return green, false, err
	}
	s, err := board.Kept[branchCI](b, ciName(p.Name))
	holds, failed := b.Holds()
	_, unpushed := holds.Find(PushScope(p.Name), task.KeyFinding)
	return false, unpushed || s.find(commit) >= 0, cmp.Or(err, failed)
}

// WatchCI has the CI of the branch's newest commit on the remote watched, unless it is so
// already or is known to be green.
func WatchCI(tx *board.Tx, p home.Project, commit string) error {
	if green, _, err := CIGreen(tx.Board, p, commit); green || err != nil {
		return err
	}
	s, err := board.Kept[branchCI](tx.Board, ciName(p.Name))
	if err != nil || s.find(commit) >= 0 {
		return err
	}
	// The oldest stay, or a steady stream of landings would keep every result from being seen.
	s.Awaited = append(s.Awaited[:min(len(s.Awaited), maxWatched-1)], awaited{Watch: task.Watch{Commit: commit, Since: tx.Now}})
	return s.keep(tx, p, task.Event{Type: "ci.watched", Text: commit})
}

// keep records s, together with the hold that shows what is awaited. That hold stops no run.
func (s branchCI) keep(tx *board.Tx, p home.Project, e task.Event) error {
	board.Keep(tx, e, ciName(p.Name), s)
	if len(s.Awaited) == 0 {
		return lift(tx, task.CIScope(p.Name), task.KeyAwaited)
	}
	newest := s.Awaited[len(s.Awaited)-1]
	tx.Place(nil, task.Hold{
		Scope: task.CIScope(p.Name), Key: task.KeyAwaited, Who: task.ByClock, Until: newest.Since.Add(p.CIPatience()),
		Reason: fmt.Sprintf("%s waits for CI on %.10s", p.Name, newest.Commit),
	}, "")
	return tx.Flush()
}

func lift(tx *board.Tx, scope task.Scope, key string) error {
	holds, err := tx.Holds()
	if h, held := holds.Find(scope, key); held {
		tx.Lift(h)
	}
	return err
}
