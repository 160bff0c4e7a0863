package board

import (
	"iter"
	"sort"
	"time"

	"nightcrew/pkg/task"
)

// LastSeq is the seq of the newest event, or zero.
func (b *Board) LastSeq() (int64, error) {
	return one[int64](b, "SELECT coalesce(max(seq), 0) FROM event")
}

// Began is the time of the first event, or the zero time.
func (b *Board) Began() (time.Time, error) {
	e, err := first(each(b, decoded[task.Event], "SELECT line FROM event WHERE seq = 1"))
	return e.Time, err
}

// An EventFilter chooses events. Each zero field chooses all.
type EventFilter struct {
	// Types are whole ("run.ended") or families ("run").
	Types []string
	Role  string
	Task  int64
	// After and UpTo bound the seq.
	After, UpTo int64
	// Last keeps only the newest so many.
	Last int
}

// typesAmong lists the types of the events that the names in a JSON array choose. It hops from
// each type in the index to the next, and so reads one entry for each.
const typesAmong = `WITH RECURSIVE hop(name) AS (SELECT min(type) FROM event
	UNION ALL SELECT (SELECT min(type) FROM event WHERE type > name) FROM hop WHERE name IS NOT NULL)
	SELECT name FROM hop WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(name || '.', value || '.') = 1)`

// query names its index, because SQLite would rather walk all the events in order than sort a few.
func (f EventFilter) query() (string, []any) {
	var w where
	w.add(true, "seq > ?", f.After)
	w.add(f.UpTo != 0, "seq <= ?", f.UpTo)
	w.add(f.Task != 0, "task = ? AND task > 0", f.Task)
	w.add(f.Role != "", "role = ? AND role != ''", f.Role)
	from := "event "
	switch {
	case f.Task != 0:
		from += "INDEXED BY event_task "
		w.add(len(f.Types) > 0, "EXISTS (SELECT 1 FROM json_each(?) j WHERE instr(event.type || '.', j.value || '.') = 1)", toJSON(f.Types))
	case len(f.Types) > 0:
		from += "INDEXED BY event_type "
		w.add(true, "type IN ("+typesAmong+")", toJSON(f.Types))
	case f.Role != "":
		from += "INDEXED BY event_role "
	}
	if f.Last == 0 {
		return "SELECT line FROM " + from + w.String() + " ORDER BY seq", w.args
	}
	return "SELECT line FROM (SELECT seq, line FROM " + from + w.String() + " ORDER BY seq DESC LIMIT ?) ORDER BY seq", append(w.args, f.Last)
}

// Lines yields events exactly as the ledger has them, in order.
func (b *Board) Lines(f EventFilter) iter.Seq2[string, error] {
	query, args := f.query()
	return each(b, column[string], query, args...)
}

// History returns events in order.
func (b *Board) History(f EventFilter) ([]task.Event, error) {
	query, args := f.query()
	return Collect(each(b, decoded[task.Event], query, args...))
}

// Notes returns a task's notes in order.
func (b *Board) Notes(id int64) ([]task.Event, error) {
	return b.History(EventFilter{Task: id, Types: []string{task.TaskNoted}})
}

// SeqBefore is the seq of the last event before a time, found by bisection.
func (b *Board) SeqBefore(t time.Time) (int64, error) {
	last, err := b.LastSeq()
	n := sort.Search(int(last), func(i int) bool {
		at, failed := one[int64](b, "SELECT time FROM event WHERE seq = ?", i+1)
		if failed != nil {
			err = failed
		}
		return at >= t.UnixMilli()
	})
	return int64(n), err
}
