package health

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

const actor = "guardian"

// A Guardian makes passes over one home.
type Guardian struct {
	Home home.Home
	// Check changes nothing and tells nobody. Deep runs every check, due or not.
	Check, Deep bool
}

// A pass is one walk down the checklist.
type pass struct {
	Guardian
	now    time.Time
	crew   *home.Crew
	board  *board.Board
	memory *memory
	// The running check's record from last time (was), and the one that it is making (is).
	was, is record
	backlog board.Backlog
	repairs []fault.Finding
	// mysteries holds the evidence for each finding that code cannot explain, by its key.
	mysteries map[string]string
}

// Pass goes down the checklist. The report has what it repaired and all that is open, also from
// checks that were not due. An error means that it could not get to the end, or tell the owner.
func (g Guardian) Pass() (report Report, err error) {
	if !g.Check {
		lock, err := durable.Try(g.Home.LockFile(actor), 0)
		if errors.Is(err, durable.ErrLocked) {
			return nil, fault.Again("another pass over %s is under way", g.Home)
		} else if err != nil {
			return nil, err
		}
		defer lock.Release()
	}
	p := &pass{Guardian: g, now: world.Now(), memory: recall(g.Home), mysteries: map[string]string{}}
	err = p.walk()
	if !g.Check {
		err = errors.Join(err, p.alert(), p.memory.save())
		p.notify(err == nil)
	}
	if p.board != nil {
		p.board.Close()
	}
	report.add(Repaired, p.repairs...)
	report.add(Open, slices.Concat(p.memory.open(true), p.memory.open(false))...)
	return report, err
}

func (p *pass) walk() error {
	for _, c := range checklist() {
		if c.acts && p.Check || !p.Deep && !c.due(p.memory.Checks[c.name], p.now) {
			continue
		}
		if err := p.try(c); err != nil {
			return fmt.Errorf("the pass stopped at the check %q: %w", c.name, err)
		}
	}
	return nil
}

// try runs one check and remembers what it saw. Its error ends the pass.
func (p *pass) try(c check) error {
	p.was, p.is = p.memory.Checks[c.name], record{Suspects: map[string]time.Time{}}
	const absence = 30 * time.Minute // three passes
	if p.now.Sub(p.was.Time).Abs() > c.every+absence {
		p.was.Suspects = nil // the machine was asleep or off: everything gets a fresh grace period
	}
	err := c.run(p)
	switch {
	case err == nil:
	case errors.Is(err, errBusy):
		p.is.Findings = p.was.Findings
	case board.Damaged(err): // whichever check stumbled on it, only a full one can clear it
		c = integrity
		fallthrough
	case c.vital != nil:
		p.is.Findings = []fault.Finding{finding(c.vital.key, c.vital.fix, "%v", err)}
	default: // what it found before cannot be called over
		p.found(finding(c.name+".failed", "mend that; it is tried again by itself", "the guardian's check %q failed: %v", c.name, err))
		p.found(p.was.Findings...)
		err = nil
	}
	if c.every > 0 || len(p.is.Suspects) > 0 { // otherwise a healthy pass has nothing to save
		p.is.Time = p.now
	}
	p.memory.Checks[c.name] = p.is
	return err
}

func (p *pass) found(findings ...fault.Finding) { p.is.Findings = merge(p.is.Findings, findings) }

// repair deals with a finding whose Fix is safe for code to do.
func (p *pass) repair(f fault.Finding, do func() error) error {
	if p.Check {
		p.couldRepair(f)
		return nil
	}
	if err := do(); err != nil {
		return fmt.Errorf("%s: %w", f.Cause, err)
	}
	p.repairs = append(p.repairs, f)
	return nil
}

func (p *pass) couldRepair(f fault.Finding) {
	f.Fix = "run `crew guardian` to " + f.Fix
	p.found(f)
}

// lasted notes a suspicion, and reports whether every pass has had it for at least so long.
func (p *pass) lasted(suspicion string, least time.Duration) bool {
	since, known := p.was.Suspects[suspicion]
	if !known {
		since = p.now
	}
	p.is.Suspects[suspicion] = since
	return p.now.Sub(since) >= least
}

// confirmed is lasted for the finding with this key. One that is open already needs no new proof.
func (p *pass) confirmed(key, suspicion string, least time.Duration) bool {
	return p.lasted(suspicion, least) || p.was.has(key)
}

func (p *pass) readSettings() (err error) {
	if s, err := p.Home.Load(); err == nil {
		p.memory.Notify = s.Notify
	}
	if p.crew, err = p.Home.Crew(); err == nil {
		_, err = p.Home.Secrets()
	}
	return err
}
