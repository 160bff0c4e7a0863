//go:build real

package web_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/task"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // as for the programs under test
	os.Exit(m.Run())
}

// An invention writes a night that never was through the real transitions, minute by minute.
type invention struct {
	t    *testing.T
	tx   *board.Tx
	dice *rand.Rand
	// ends holds when each live run is over.
	ends map[int64]time.Time
}

// inventNight makes up ten hours of a crew that end at 07:00, and sets the crew's clock to then. The
// ledger is rotated twice on the way.
func inventNight(t *testing.T) (c *crewtest.Crew, morning time.Time) {
	c = crewtest.New(t)
	c.Init("slots = 4", `report.at = "never"`)
	for _, role := range []string{"builder", "pixel", "scout", "judge", "chief"} {
		c.Role(role, "exit 1")
	}
	c.Project("true", "judge")
	b, err := board.Open(c.Home)
	check(t, err)
	defer b.Close()
	morning = time.Now().UTC().Truncate(24 * time.Hour).Add(31 * time.Hour)
	in := &invention{t: t, dice: rand.New(rand.NewPCG(3, 7)), ends: map[int64]time.Time{}}
	const minutes, part = 600, 200
	for first := 0; first < minutes; first += part {
		check(t, b.RotateLedger())
		check(t, b.Update("dispatch", func(tx *board.Tx) error {
			in.tx = tx
			for m := first; m < first+part; m++ {
				tx.Now = morning.Add(time.Duration(m+1-minutes) * time.Minute)
				in.minute(m)
			}
			return nil
		}))
	}
	c.Advance(time.Until(morning))
	for id := range in.ends {
		beat := c.Home.RunFile(id, "heartbeat")
		c.Write(beat, "")
		check(t, os.Chtimes(beat, morning, morning.Add(time.Hour)))
	}
	return c, morning
}

func (in *invention) minute(m int) {
	tx := in.tx
	limit := task.Hold{Scope: task.Agents, Key: task.KeyProvider, Who: task.ByClock, Incident: true, Probe: true, Reason: "the made-up usage limit is reached"}
	holds, err := tx.Holds()
	check(in.t, err)
	switch m {
	case 0:
		in.file()
	case 300:
		tx.Place(holds, limit, "")
	case 350:
		limit, _ = holds.Find(limit.Scope, limit.Key)
		tx.Lift(limit)
	}
	live, err := tx.Live()
	check(in.t, err)
	free := 4
	for _, r := range live {
		if !in.ends[r.ID].After(tx.Now) {
			in.end(r, m >= 300 && m < 350)
		} else if !r.Apart {
			free--
		}
	}
	check(in.t, tx.Flush())
	if m >= 290 && m < 350 {
		return
	}
	if m%110 == 2 {
		id, err := tx.Add(0, task.Spec{Title: "Answer the made-up mail", Role: "chief", Kind: task.Mail}, task.Open)
		check(in.t, err)
		in.start(in.task(id))
	}
	finishing, err := tx.Finishing()
	check(in.t, err)
	ready, err := board.Collect(tx.AllReady(""))
	check(in.t, err)
	for _, t := range append(finishing, ready...) {
		if t.Run == 0 && free > 0 {
			free--
			in.start(t)
		}
	}
}

func (in *invention) task(id int64) task.Task {
	t, err := in.tx.Task(id)
	check(in.t, err)
	return t
}

func (in *invention) file() {
	things := strings.Fields("teleporter moon-ladder cloud-comb dragon-feeder time-kettle gravity-dial echo-jar rainbow-press")
	for i := range 64 {
		kind := i / len(things)
		spec := task.Spec{
			Title:   fmt.Sprintf([]string{"Research the %s", "Build the %s", "Paint the %s", "Speed up the %s"}[kind%4], "imaginary "+things[i%len(things)]),
			Role:    []string{"scout", "builder", "pixel", "builder"}[kind%4],
			Project: "app", Priority: task.Usual, Author: "owner",
		}
		if kind > 0 {
			spec.After = []int64{int64(i + 1 - len(things))}
		}
		_, err := in.tx.Add(0, spec, task.Open)
		check(in.t, err)
	}
}

func (in *invention) start(t task.Task) {
	r := task.Run{Task: t.ID, Claim: task.Claim{Step: t.Step(), Project: t.Project, Apart: t.Role == "chief"}}
	length := 3 + in.dice.IntN(3)
	switch r.Step {
	case task.StepWork:
		if r.Role, r.Model = t.Role, "opus"; !r.Apart {
			length = 12 + in.dice.IntN(22)
		}
	case task.StepReview:
		r.Role, r.Model, length = "judge", "sonnet", 5+in.dice.IntN(6)
	}
	r, err := in.tx.Claim(t, r)
	check(in.t, err)
	started := r.Event("started", r.Role)
	started.Start = &task.Start{Started: in.tx.Now}
	in.tx.Events = append(in.tx.Events, started)
	in.ends[r.ID] = in.tx.Now.Add(time.Duration(length) * time.Minute)
}

func (in *invention) end(r task.Run, limited bool) {
	tx, t, luck := in.tx, in.task(r.Task), in.dice.IntN(100)
	e := task.Ending{Outcome: task.OutDone, Ended: tx.Now, Seconds: tx.Now.Sub(r.Started).Seconds(), Usage: in.usage(r)}
	verdict := task.Verdict{Text: "All of it is made up."}
	switch {
	case limited && r.Step.ByAgent():
		e.Outcome, e.Cause = task.OutLimited, "the made-up usage limit is reached"
	case r.Step == task.StepWork && t.ID == 27:
		e.Outcome, verdict.Text = task.OutBlocked, "it needs a key to the made-up sky"
	case r.Step == task.StepWork && luck < 12:
		if e.Outcome, e.Cause = task.OutTimeout, "its time ran out"; luck < 3 {
			e.CostUSD = nil
		}
	case r.Step == task.StepCheck && luck < 15:
		e.Outcome, e.Cause = task.OutRed, "the gate exited 1"
	case r.Step == task.StepCheck:
		e.Outcome = task.OutPassed
		tx.Events = append(tx.Events, task.Event{Type: "gate.passed", Task: t.ID, Run: r.ID, Text: "make test"})
	case r.Step == task.StepReview && luck < 18:
		e.Outcome, e.Score = task.OutRejected, new(4)
	case r.Step == task.StepReview:
		e.Outcome, e.Score = task.OutApproved, new(7+luck%3)
	case r.Step == task.StepLand:
		e.Outcome, e.Commit = task.OutLanded, fmt.Sprintf("%016x", in.dice.Uint64())
	}
	verdict.Outcome = e.Outcome
	r.Ending, r.Verdict = &e, &verdict
	holds, err := tx.Holds()
	check(in.t, err)
	tx.End(t, r, task.Rules{Holds: holds, Attempts: 4, Reviewer: "judge", Merges: t.Role == "builder" || t.Role == "pixel"})
	delete(in.ends, r.ID)
}

func (in *invention) usage(r task.Run) task.Usage {
	if r.Model == "" {
		return task.Usage{CostUSD: new(0.0)}
	}
	turns, context := int64(in.tx.Now.Sub(r.Started).Minutes())+in.dice.Int64N(6), 45_000+in.dice.Int64N(40_000)
	if r.Apart {
		context = 440_000
	}
	k := task.Tokens{Input: 40 * turns, Output: 300 * turns, CacheRead: context * turns, CacheWrite: 800 * turns}
	cost := float64(4*k.Input+20*k.Output+k.CacheRead/5+5*k.CacheWrite) / 1e6
	return task.Usage{Tokens: k, Turns: int(turns), CostUSD: &cost}
}
