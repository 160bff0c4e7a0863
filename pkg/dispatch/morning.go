package dispatch

import (
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// MorningChore names the chore that mails the report, and the entry that holds its Reported.
const MorningChore = "report"

// Reported is what the board keeps of the last morning report.
type Reported struct {
	// Tried is when the owner was last written to. UpTo is where the next report begins.
	Tried time.Time `json:"tried"`
	UpTo  time.Time `json:"up_to,omitzero"`
}

// morning wants one report after each due time, however late, if there was anything to tell by
// that time. So work that begins in the afternoon is not reported until the next morning.
func morning(c *home.Crew, tx *board.Tx) ([]task.Chore, error) {
	due := c.Report.Due(tx.Now.Add(horizon))
	if due.IsZero() {
		return nil, nil
	}
	last, err := board.Kept[Reported](tx.Board, MorningChore)
	if err != nil || !last.Tried.Before(due) {
		return nil, err
	}
	if eventful, err := tx.Eventful(last.UpTo, due); !eventful {
		return nil, err
	}
	r, err := tx.LastChore(MorningChore)
	if r.Ending != nil && !r.Outcome.Well() && r.Ended.After(due) { // it was killed, or could not start
		due = r.Ended.Add(time.Hour)
	}
	return []task.Chore{{Name: MorningChore, Program: "crew-report", Due: due, Timeout: 10 * time.Minute}}, err
}
