package board

import (
	"strings"
	"time"

	"nightcrew/pkg/task"
)

// A Mark sets apart a kind of event that reports list, so that they need not search the ledger.
type Mark string

// The marks.
const (
	Landed   Mark = "landed"   // a task is done, and its commit is on the branch
	Finished Mark = "finished" // a task is done, with nothing to land, and did more than answer mail
	Healed   Mark = "healed"   // an incident is over, or code has repaired something
	Resumed  Mark = "resumed"  // a hold on the whole team, which was no incident, is lifted
)

func markOf(e task.Event) Mark {
	switch {
	case e.Type == "task.done" && e.State != nil && e.State.Landed != "":
		return Landed
	case e.Type == "task.done" && e.State != nil:
		return Finished
	case e.Type == task.HoldLifted && e.Hold != nil && e.Hold.Incident,
		e.Type == "guardian.repaired", strings.HasPrefix(e.Type, "watch."):
		return Healed
	case e.Type == task.HoldLifted && e.Hold != nil && (e.Hold.Scope == task.Team || e.Hold.Scope == task.Agents):
		return Resumed
	}
	return ""
}

// Marked returns up to most of the events with a mark from a time on, newest first, and how many there are.
func (b *Board) Marked(kind Mark, since time.Time, most int) ([]task.Event, int, error) {
	const which = " WHERE kind = ? AND mark.time >= ?"
	n, err := one[int](b, "SELECT count(*) FROM mark"+which, string(kind), since.UnixMilli())
	if err != nil {
		return nil, 0, err
	}
	events, err := Collect(each(b, decoded[task.Event],
		"SELECT line FROM mark CROSS JOIN event USING (seq)"+which+" ORDER BY mark.time DESC, mark.seq DESC LIMIT ?", string(kind), since.UnixMilli(), most))
	return events, n, err
}

// Eventful reports that an agent ran or something was marked between two times, or that something
// has waited for a person since before the second.
func (b *Board) Eventful(from, to time.Time) (bool, error) {
	return one[bool](b, `SELECT CASE
		WHEN EXISTS (SELECT 1 FROM mark WHERE kind IN ('landed', 'finished', 'healed') AND time BETWEEN ?1 AND ?2) THEN 1
		WHEN EXISTS (SELECT 1 FROM run_total WHERE ended BETWEEN ?1 AND ?2 AND `+byAgents+`) THEN 1
		ELSE (SELECT count(*) FROM (SELECT 1 FROM (
			SELECT state ->> 'since' AS since FROM task WHERE status = 'blocked'
			UNION ALL SELECT state ->> 'since' FROM task WHERE `+ready+` AND role = 'owner'
			UNION ALL SELECT question ->> 'asked' FROM question WHERE open = 1
			UNION ALL SELECT hold ->> 'since' FROM hold WHERE hold ->> 'incident'
		) WHERE unixepoch(since) * 1000 < ?2 LIMIT 1)) END`, from.UnixMilli(), to.UnixMilli())
}
