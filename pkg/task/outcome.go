package task

// An Outcome is how a run ended.
type Outcome string

// The outcomes of an agent's run. The first four are the verdicts that it can give.
const (
	OutDone       Outcome = "done"
	OutBlocked    Outcome = "blocked"
	OutApproved   Outcome = "approved"
	OutRejected   Outcome = "rejected"
	OutNoProgress Outcome = "no_progress"
	OutTimeout    Outcome = "timeout"
	OutLimited    Outcome = "limited" // the provider's usage limit, or an outage
	OutAuth       Outcome = "auth"    // no login, no credit, or a client that cannot start
	OutFailed     Outcome = "failed"
	OutLost       Outcome = "lost" // the wrapper died
	OutStopped    Outcome = "stopped"
)

// The further outcomes of a check or a landing.
const (
	OutPassed   Outcome = "passed"
	OutLanded   Outcome = "landed"
	OutRefused  Outcome = "refused" // empty, outside the role's paths, or holding what must not land
	OutRed      Outcome = "red"
	OutConflict Outcome = "conflict"
	OutWaiting  Outcome = "waiting" // on the owner's edits, or on a red main branch
)

// The further outcomes of a loop's precheck.
const (
	OutIdle    Outcome = "idle"    // there was nothing to do
	OutUntried Outcome = "untried" // a dry run could not exercise it
)

// Well reports that the run did what it was there for, whatever that meant for its task.
func (o Outcome) Well() bool {
	switch o {
	case OutDone, OutBlocked, OutApproved, OutRejected, OutPassed, OutLanded:
		return true
	}
	return false
}

// Tokens counts a run's tokens by kind.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Plus adds two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Usage is what one run consumed, without the earlier runs of its conversation.
type Usage struct {
	Tokens Tokens `json:"tokens"`
	// CostUSD is nil when it is unknown.
	CostUSD *float64 `json:"cost_usd"`
	Turns   int      `json:"turns,omitempty"`
}

// Unbilled is the usage of a run that is known to have cost nothing.
func Unbilled() Usage { return Usage{CostUSD: new(0.0)} }

// Plus adds two usages. The cost is unknown if either is.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{Tokens: u.Tokens.Plus(v.Tokens), Turns: u.Turns + v.Turns}
	if u.CostUSD != nil && v.CostUSD != nil {
		sum.CostUSD = new(*u.CostUSD + *v.CostUSD)
	}
	return sum
}
