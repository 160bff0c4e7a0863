package task

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The keys of holds. A scope has at most one hold of each.
const (
	KeyPause    = "pause"
	KeyUntil    = "until"
	KeyBackoff  = "backoff"
	KeyProvider = "provider" // a usage limit, an outage or a lost login
	KeyWindow   = "window"   // the owner's share of a subscription
	KeyBudget   = "budget"
	KeyUnfit    = "unfit"
	KeyBreaker  = "breaker"
	KeyOverlap  = "overlap"
	KeyRedMain  = "red-main"
	KeyAwaited  = "awaited" // CI, or a pull request
	KeyFinding  = "finding"
)

// Who moves a thing that waits, besides a role by its name.
const (
	ByOwner = "owner"
	ByClock = "clock"
	ByCrew  = "crew" // the end of other work
)

// A Hold keeps runs from starting.
type Hold struct {
	Scope  Scope  `json:"scope"`
	Key    string `json:"key"`
	Reason string `json:"reason"`
	Who    string `json:"who"`
	// Since may lie ahead. A zero Until means until someone lifts it.
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
	// Incident means that the owner was told of it, and will be told when it is lifted.
	Incident bool `json:"incident,omitempty"`
	// Probe means that it outlasts Until, letting one run through at a time until one goes well.
	Probe bool `json:"probe,omitempty"`
	Tries int  `json:"tries,omitempty"`
	// Single means that it never stops all runs, only a second one.
	Single bool `json:"single,omitempty"`
	// Spares is a role that it does not apply to.
	Spares string `json:"spares,omitempty"`
}

// Active reports whether the hold stops everything in its scope now.
func (h Hold) Active(now time.Time) bool { return !h.Single && !now.Before(h.Since) && !h.Due(now) }

// Due reports that the hold's time has run out.
func (h Hold) Due(now time.Time) bool { return !h.Until.IsZero() && !now.Before(h.Until) }

// covers keeps one provider's trouble from the runs of another.
func (h Hold) covers(r Run) bool {
	if h.Key == KeyProvider || h.Key == KeyWindow {
		return r.Step.ByAgent() && h.Scope == r.providerScope()
	}
	return h.Scope.Covers(r)
}

// singles reports whether r counts as the one run that the hold lets through.
func (h Hold) singles(r Run) bool {
	return (h.Probe || h.Single) && r.Task != 0 && h.covers(r) && (h.Scope != Agents || r.Model != "")
}

// Holds are all the holds that there are.
type Holds []Hold

// Find returns the hold with this scope and key.
func (hs Holds) Find(scope Scope, key string) (Hold, bool) {
	i := slices.IndexFunc(hs, func(h Hold) bool { return h.Scope == scope && h.Key == key })
	if i < 0 {
		return Hold{}, false
	}
	return hs[i], true
}

// Against returns a hold that keeps r from starting beside the live runs: one that only the
// owner can lift, if there is one.
func (hs Holds) Against(r Run, live []Run, now time.Time) (against Hold, found bool) {
	for _, h := range hs {
		switch {
		case found && against.Who == ByOwner, h.Spares != "" && h.Spares == r.Role:
		case h.Active(now) && h.covers(r):
			against, found = h, true
		case !found && h.singles(r) && slices.ContainsFunc(live, h.singles):
			h.Reason, h.Who, h.Until = h.Reason+"; one run at a time", ByCrew, time.Time{}
			against, found = h, true
		}
	}
	return against, found
}

// Paused returns the hold that has the whole team stand still, if there is one.
func (hs Holds) Paused(now time.Time) (Hold, bool) {
	return hs.Against(Run{Claim: Claim{Step: StepWork}}, nil, now)
}

// Place adds or replaces a hold. The owner hears of an incident only when it is new.
func (c *Change) Place(hs Holds, h Hold, detail string) {
	old, known := hs.Find(h.Scope, h.Key)
	if h.Since.IsZero() {
		h.Since = c.Now
	}
	if known && old.Incident {
		h.Since, h.Incident = old.Since, true
	} else if h.Incident {
		c.Alarm(h.Scope.project(), Clip(h.Reason, 160), strings.TrimSpace(h.Reason+"\n\n"+detail))
	}
	c.Events = append(c.Events, Event{Type: HoldPlaced, Text: h.Reason, Hold: &h})
}

// Lift removes a hold, and tells the owner that an incident is over.
func (c *Change) Lift(h Hold) {
	c.Events = append(c.Events, Event{Type: HoldLifted, Text: h.Reason, Hold: &h})
	if h.Incident {
		c.Alarm(h.Scope.project(), Clip("over: "+h.Reason, 160),
			fmt.Sprintf("This has ended after %s:\n\n%s", c.Now.Sub(h.Since).Round(time.Second), h.Reason))
	}
}

// Trip opens an incident that a probe will close, or waits twice as long if a probe has just failed.
// Failures while it is active belong to the same incident, and change nothing.
func (c *Change) Trip(hs Holds, h Hold, first time.Duration, detail string) {
	old, known := hs.Find(h.Scope, h.Key)
	if known && old.Active(c.Now) {
		return
	}
	h.Incident, h.Probe, h.Tries = true, true, old.Tries+1
	h.Until = c.Now.Add(Backoff(first, h.Tries, 30*time.Minute))
	c.Place(hs, h, detail)
}

// Backoff is first, doubled for each try after the first, and at most most (or first, if that is more).
func Backoff(first time.Duration, tries int, most time.Duration) time.Duration {
	delay := first
	for ; tries > 1 && delay < most; tries-- {
		delay *= 2
	}
	return min(delay, max(most, first))
}
