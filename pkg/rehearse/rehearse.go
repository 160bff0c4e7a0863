// Package rehearse plays a span of time in a copy of a crew, and says what went wrong there.
//
// The copy lies on a stage, a temporary folder, with a clock of its own. Each timer's job is the
// real program, in a dry run, with package run's stand-in for the model. The clock jumps to
// the next trigger once a job and all that it started have exited, so runs take next to no time.
// Of the real home and projects it only reads bytes: it never opens the real board.
package rehearse

import (
	"context"
	"errors"
	"os"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/health"
	"nightcrew/pkg/home"
	"nightcrew/pkg/sandbox"
	"nightcrew/pkg/world"
)

// MaxSpan bounds a rehearsal.
const MaxSpan = 31 * 24 * time.Hour

// A Rehearsal is what is asked for.
type Rehearsal struct {
	Home home.Home
	Span time.Duration
	// Faults strike the first model calls, one each.
	Faults []string
	// Cost is that of a model call, in dollars, for a role that has no record.
	Cost float64
	// Keep leaves the stage in place.
	Keep bool
}

// A Result is what happened.
type Result struct {
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Timeline []Moment  `json:"timeline"`
	// Triggers counts the firings of each program's timer, and Calls the model calls of each role.
	Triggers map[string]int `json:"triggers"`
	Calls    map[string]int `json:"model_calls"`
	CostUSD  float64        `json:"cost_usd"`
	Findings health.Report  `json:"findings"`
	// Stage is the folder with the copy, if that was kept.
	Stage string `json:"stage,omitempty"`
}

// Play rehearses. Findings are no error.
func (r Rehearsal) Play(ctx context.Context) (result Result, err error) {
	if err := sandbox.Available(); err != nil {
		return result, errors.Join(errors.New("a rehearsal confines every script, whatever the settings say"), err)
	}
	original, err := r.Home.Crew()
	if err != nil {
		return result, err
	}
	dir, err := os.MkdirTemp("", "rehearsal")
	if err != nil {
		return result, err
	}
	if r.Keep {
		result.Stage = dir
	} else {
		defer func() { err = errors.Join(err, durable.RemoveTree(dir)) }()
	}
	s, held := newStage(dir), heldLocks(r.Home, crewLocks, 0)
	if err := s.set(original); err != nil {
		return result, err
	}
	b, err := board.Open(s.home)
	if err != nil {
		return result, err
	}
	defer b.Close()
	before, err := b.LastSeq()
	if err = errors.Join(err, s.script(b, original, r)); err != nil {
		return result, err
	}
	result.From = world.Now().Truncate(time.Second)
	result.To = result.From.Add(r.Span)
	result.Triggers = map[string]int{}
	if err := sandbox.Scratch(dir, func() error { return s.play(ctx, result.From, result.To, result.Triggers) }); err != nil {
		return result, err
	}
	v := verdict{Result: &result, stage: s, board: b}
	for _, name := range heldLocks(r.Home, held, time.Second) {
		v.found("lock."+name, "find the process with lsof, and end it",
			"the lock %s was never obtained: a process held it when the rehearsal began, and holds it still", r.Home.LockFile(name))
	}
	err = v.judge(before)
	v.nameReal(original)
	return result, err
}

// crewLocks are those that each timer's job needs, and should only ever hold briefly.
var crewLocks = []string{"board", "guardian", "watchdog", "notify"}

func heldLocks(h home.Home, names []string, patience time.Duration) (held []string) {
	for _, name := range names {
		lock, err := tryExisting(h.LockFile(name), patience)
		lock.Release()
		if errors.Is(err, durable.ErrLocked) {
			held = append(held, name)
		}
	}
	return held
}

// tryExisting makes no lock file where there is none.
func tryExisting(path string, patience time.Duration) (durable.Lock, error) {
	if _, err := os.Stat(path); err != nil {
		return durable.Lock{}, err
	}
	return durable.Try(path, patience)
}
