package charter

import (
	"fmt"
	"slices"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A standing is what the board keeps about one role's charter.
type standing struct {
	Trial *Trial `json:"trial,omitempty"`
	// Studied is the newest run that Oracle has been shown, and Woken is when that was.
	Studied int64     `json:"studied,omitempty"`
	Woken   time.Time `json:"woken,omitzero"`
	// Failed holds the latest versions that were reverted, which cannot be proposed again.
	Failed []string `json:"failed,omitempty"`
}

// A Trial is a version on probation.
type Trial struct {
	Version  string `json:"version"`
	Previous string `json:"previous"`
	Baseline Tally  `json:"baseline"`
	// After is the role's last run before it.
	After int64 `json:"after"`
}

// The bounds on how many runs are read for a baseline or a trial, and on standing.Failed.
const (
	trialRuns = 200
	maxFailed = 20
)

// standingOf reads a role's standing.
func standingOf(b *board.Board, role string) (standing, error) {
	return board.Kept[standing](b, "charter:"+role)
}

func (s standing) record(tx *board.Tx, role, what, text string) {
	board.Keep(tx, task.Event{Type: "charter." + what, Role: role, Text: text}, "charter:"+role, s)
}

// tries returns the trial's tries so far.
func (t Trial) tries(b *board.Board, role string) ([]Try, error) {
	return sample{Role: role, Version: t.Version, After: t.After, Runs: trialRuns}.Tries(b)
}

// Apply puts an approved proposal in force, on probation. It refuses one whose role has had
// another charter since, so that it never overwrites the owner's own edit.
func Apply(h home.Home, tx *board.Tx, q task.Question) error {
	role, text, base := q.Proposal.Name, q.Proposal.Files[File], q.Proposal.Value("base")
	now, current, err := h.Charter(role)
	if err != nil {
		return err
	}
	if current != base && now != text {
		return fault.Usage("%s's charter was edited after this was proposed; use `crew charter decline %d`, and copy by hand what you want of it", role, q.ID)
	}
	s, err := standingOf(tx.Board, role)
	if err != nil {
		return err
	}
	before, err := sample{Role: role, Version: base, Runs: trialRuns}.Tries(tx.Board)
	if err != nil {
		return err
	}
	last, err := tx.Recent(role, "", 1)
	if err != nil {
		return err
	}
	s.Trial = &Trial{Previous: base, Baseline: tallyOf(latest(before, mostBaseline)), After: append(last, task.Run{})[0].ID}
	if s.Trial.Version, err = install(h, role, text); err != nil {
		return err
	}
	s.record(tx, role, "applied", fmt.Sprintf("%s replaces %s, by question %d", s.Trial.Version, base, q.ID))
	tx.Drop = append(tx.Drop, ReviewKey(role))
	return nil
}

// latest returns the newest tries that have a mark.
func latest(tries []Try, most int) []Try {
	tries = slices.DeleteFunc(tries, func(t Try) bool { return t.Mark == Pending })
	return tries[max(0, len(tries)-most):]
}

// Revert puts an earlier version back in force, and ends a probation. The text that it replaces is kept.
func Revert(h home.Home, tx *board.Tx, role, to, why string) (version string, err error) {
	s, err := standingOf(tx.Board, role)
	if err != nil {
		return "", err
	}
	text, _, err := Text(h, role, to)
	if err != nil {
		return "", err
	}
	if version, err = install(h, role, text); err != nil {
		return "", err
	}
	if s.Trial != nil {
		s.Failed = append(s.Failed[max(0, len(s.Failed)+1-maxFailed):], s.Trial.Version)
	}
	s.Trial = nil
	s.record(tx, role, "reverted", "to "+version+", "+why)
	return version, nil
}

// weigh ends the role's probation, if the rule has decided or the owner has edited the charter.
func (s standing) weigh(h home.Home, tx *board.Tx, role, current string) error {
	trial := *s.Trial
	tries, err := trial.tries(tx.Board, role)
	if err != nil {
		return err
	}
	tally, fails, passes := judge(trial.Baseline, tries)
	evidence := fmt.Sprintf("version %s had %s tasks, against %s before it", trial.Version, tally, trial.Baseline)
	s.Trial = nil
	switch {
	case fails && (current == trial.Version || current == trial.Previous): // the second, after a crash
		if _, err := Revert(h, tx, role, trial.Previous, "because "+evidence); err != nil { // which must not stop the tick
			s.record(tx, role, "stuck", err.Error())
			tx.Alarm("", role+"'s new charter does worse, and cannot be reverted", fmt.Sprintf("Its %s.\n\n%v", evidence, err))
			return nil
		}
		tx.Tell(role+"'s new charter did worse, and is reverted", fmt.Sprintf(
			"Its %s. Version %s is back in force.\n\n`crew charter diff %s %[2]s %[4]s` shows what was tried.", evidence, trial.Previous, role, trial.Version))
	case current != trial.Version:
		s.record(tx, role, "edited", trial.Version+" was replaced by hand while on probation")
	case passes:
		s.record(tx, role, "kept", evidence)
		tx.Tell(role+"'s new charter stays", "Its "+evidence+", which is not clearly worse.")
	}
	return nil
}
