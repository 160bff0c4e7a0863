package health

import "time"

const day = 24 * time.Hour

// A check is one point of the guardian's checklist.
type check struct {
	name string
	run  func(*pass) error
	// every is the time between its runs; zero means each pass.
	every time.Duration
	// acts means that it cannot look without changing something, so that --check leaves it out.
	acts bool
	// vital, if set, is the finding's key and fix for when the check fails. The rest of the
	// checklist depends on such a check, so the pass ends there.
	vital *trouble
}

type trouble struct{ key, fix string }

// However a board is broken, it is one incident.
var (
	badSettings = &trouble{"settings", "no work starts until this is mended"}
	badBoard    = &trouble{"board", `see "Recovery" in docs/operating.md`}
)

var integrity = check{name: "integrity", run: (*pass).checkIntegrity, vital: badBoard, every: day}

// checklist is in an order that matters. A frozen wrapper may hold the board's lock, so it is dealt
// with before anything takes that; and only a board that has just passed its checks is backed up.
func checklist() []check {
	return []check{
		{name: "settings", run: (*pass).readSettings, vital: badSettings},
		{name: "board", run: (*pass).openBoard, vital: badBoard},
		{name: "heartbeats", run: (*pass).checkHeartbeats},
		integrity,
		{name: "backlog", run: (*pass).checkBacklog, vital: badBoard},
		{name: "runs", run: (*pass).checkRuns},
		{name: "orphans", run: (*pass).checkOrphans},
		{name: "mail", run: (*pass).checkMail},
		{name: "archive", run: (*pass).archiveMail, every: day, acts: true},
		{name: "wal", run: (*pass).checkWAL},
		{name: "rotation", run: (*pass).rotateLedger, acts: true},
		{name: "checkouts", run: (*pass).checkCheckouts, every: day},
		{name: "transcripts", run: (*pass).dropTranscripts, every: day, acts: true},
		{name: "disk", run: (*pass).checkDisk},
		{name: "scheduler", run: (*pass).checkScheduler},
		{name: "loops", run: (*pass).checkLoops},
		{name: "blocked", run: (*pass).checkBlocked, every: day},
		{name: "failures", run: (*pass).checkFailures},
		{name: "ledger", run: (*pass).checkLedger, every: day},
		{name: "audit", run: (*pass).checkRows, every: day},
		{name: "backup", run: (*pass).backUp, every: day, acts: true},
		{name: "remotes", run: (*pass).checkRemotes, every: time.Hour, acts: true},
		{name: "record", run: (*pass).record, vital: badBoard, acts: true},
	}
}

// due reports whether a check's turn has come. One that found something is repeated sooner, so
// that the owner hears promptly when that is over.
func (c check) due(last record, now time.Time) bool {
	every := c.every
	if len(last.Findings) > 0 {
		if c.vital != nil {
			return true
		}
		every = min(every, time.Hour)
	}
	const early = time.Minute // timers are not exact
	return now.Sub(last.Time).Abs() >= every-early
}
