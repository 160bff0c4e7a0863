package board

import (
	"fmt"
	"iter"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/ledger"
)

// Verify compares the ledger with the board, line by line from the seq after on, and returns
// how many lines agree and what does not. It first finishes any writing that a crash left undone.
func (b *Board) Verify(after int64) (agree int64, findings []fault.Finding, err error) {
	var last int64 // later events may be committed and not yet written
	if err := b.Update("", func(tx *Tx) error { last = tx.seq; return nil }); err != nil {
		return 0, nil, err
	}
	wrong := func(format string, a ...any) []fault.Finding {
		return []fault.Finding{{
			Key: "ledger", Cause: fmt.Sprintf(format, a...),
			Fix: "move that ledger file and all later ones away, and they are written anew from the board",
		}}
	}
	next, stop := iter.Pull2(b.Lines(EventFilter{After: after}))
	defer stop()
	seq := after
	for line, err := range b.ledger().Lines(after) {
		if err != nil {
			return 0, nil, err
		}
		has, ok := ledger.Seq(line.Text)
		if ok && has <= after && seq == after {
			continue
		}
		if seq == last {
			break
		}
		want, err, _ := next()
		switch seq++; {
		case err != nil:
			return 0, nil, err
		case !ok:
			return 0, wrong("%s:%d is not an event", line.File, line.Number), nil
		case has != seq:
			return 0, wrong("%s:%d has seq %d where %d belongs", line.File, line.Number, has, seq), nil
		case want != string(line.Text):
			return 0, wrong("%s:%d differs from event %d on the board", line.File, line.Number, seq), nil
		}
	}
	if seq < last {
		return 0, wrong("%s stops at event %d, and the board has %d", b.ledger(), seq, last), nil
	}
	return seq - after, nil, nil
}

// audits are queries for rows that disagree with the events, or with each other.
var audits = []struct{ query, cause string }{
	{`SELECT id FROM task WHERE status != state ->> 'status' OR status IS NOT (SELECT line ->> '$.state.status' FROM event
		WHERE event.task = id AND event.task > 0 AND line -> 'state' IS NOT NULL ORDER BY seq DESC LIMIT 1)`,
		"task %d has another status than its events give it"},
	{`SELECT task FROM event WHERE type = 'task.added' AND task NOT IN (SELECT id FROM task)`,
		"task %d is in the ledger but not on the board"},
	{`SELECT id FROM task o WHERE waits != (SELECT count(*) FROM dep JOIN task t ON t.id = needs
		WHERE dep.task = o.id AND t.status NOT IN ('done', 'cancelled'))`,
		"task %d miscounts what it waits for"},
	{`SELECT task FROM run WHERE ended IS NULL AND task > 0 AND id IS NOT (SELECT state ->> 'run' FROM task t WHERE t.id = run.task)`,
		"task %d has a live run that does not hold it"},
}

// Audit checks every task's row against its events. It reads the whole board.
func (b *Board) Audit() (findings []fault.Finding, err error) {
	for _, audit := range audits {
		id, err := one[int64](b, audit.query)
		if err != nil {
			return nil, err
		}
		if id != 0 {
			findings = append(findings, fault.Finding{Key: "board", Cause: fmt.Sprintf(audit.cause, id), Fix: "run `crew restore`"})
		}
	}
	return findings, nil
}
