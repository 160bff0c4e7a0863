package land

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// maxWatched bounds the commits of one branch whose CI is awaited at a time.
const maxWatched = 8

// A branchCI is what the board keeps about the CI of a project's branch.
type branchCI struct {
	// Watched is oldest first.
	Watched []watched `json:"watched,omitempty"`
	// Misses counts the looks in a row that GitHub did not answer.
	Misses int `json:"misses,omitempty"`
	// Fix is the latest fix task. Fixes counts those since the branch was last green.
	Fix   int64 `json:"fix,omitempty"`
	Fixes int   `json:"fixes,omitempty"`
}

type watched struct {
	task.Watch
	Next time.Time `json:"next,omitzero"`
	// PassedOver means that a later commit speaks for the branch, so this one's result does not.
	PassedOver bool `json:"passed_over,omitempty"`
	// Result is ciFailed or ciMissed once the commit is no longer awaited. The branch's newest
	// stays watched after that, since someone may run its checks again.
	Result string `json:"result,omitempty"`
}

func (w watched) awaited() bool { return w.Result == "" }

// postpone sets the time of the next look.
func (w *watched) postpone(now time.Time) {
	most := 30 * time.Minute
	if w.awaited() {
		most = 5 * time.Minute
	}
	w.Next = now.Add(w.Delay(now, most))
}

// ciName names a project's chore, its entry on the board, and its fix task.
func ciName(project string) string { return "ci:" + project }

func greenKey(project, commit string) string { return "ci-green:" + project + ":" + commit }

// awaits reports that the result of a commit, or of any if that is "", has yet to come.
func (s branchCI) awaits(commit string) bool {
	return slices.ContainsFunc(s.Watched, func(w watched) bool { return w.awaited() && (commit == "" || w.Commit == commit) })
}

// due is the time of the next look, given that a commit is watched.
func (s branchCI) due() time.Time {
	return slices.MinFunc(s.Watched, func(a, b watched) int { return a.Next.Compare(b.Next) }).Next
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
	return false, unpushed || s.awaits(commit), cmp.Or(err, failed)
}

// WatchCI has a commit's CI awaited, unless it is so already or is known to be green. Only the
// result of the branch's newest commit on the remote can file a fix, or end an incident.
func WatchCI(tx *board.Tx, p home.Project, commit string, newest bool) error {
	if green, _, err := CIGreen(tx.Board, p, commit); green || err != nil {
		return err
	}
	s, err := board.Kept[branchCI](tx.Board, ciName(p.Name))
	if err != nil || s.awaits(commit) {
		return err
	}
	s.Watched = slices.DeleteFunc(s.Watched, func(w watched) bool { return !w.awaited() && (newest || w.Commit == commit) })
	w := watched{Watch: task.Watch{Commit: commit, Since: tx.Now}, PassedOver: !newest}
	if newest { // the oldest stay, or a steady stream of landings would keep every result from being seen
		s.Watched = append(s.Watched[:min(len(s.Watched), maxWatched-1)], w)
	} else {
		s.Watched = slices.Insert(s.Watched, 0, w)
	}
	return s.keep(tx, p, task.Event{Type: "ci.watched", Text: commit})
}

// keep records s, together with the hold that shows what is awaited. That hold stops no run.
func (s branchCI) keep(tx *board.Tx, p home.Project, e task.Event) error {
	board.Keep(tx, e, ciName(p.Name), s)
	for _, w := range slices.Backward(s.Watched) {
		if w.awaited() {
			tx.Place(nil, task.Hold{
				Scope: task.CIScope(p.Name), Key: task.KeyAwaited, Who: task.ByClock, Until: w.Since.Add(p.CIPatience()),
				Reason: fmt.Sprintf("%s waits for CI on %.10s", p.Name, w.Commit),
			}, "")
			return tx.Flush()
		}
	}
	return tx.Clear(task.CIScope(p.Name), task.KeyAwaited)
}
