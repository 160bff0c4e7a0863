// Package health holds the guardian's checklist and the doctor's. Neither calls a model.
//
// A pass of the guardian goes down the checklist, repairs what is safe, and then makes the
// board's holds agree with what is left, so that the owner hears of a finding when it starts and
// when it ends. Where the board or the settings are themselves the trouble, it stops there and
// writes to the owner's Maildir directly. Between passes it remembers only guardian.json, whose
// loss costs one deep pass and at most one repeated message.
//
// It assumes a pass about every ten minutes, on a machine that may sleep: what a clock alone
// suggests is acted on only when a later pass sees it too. It runs no git in a task's checkout.
package health

import (
	"fmt"
	"io"
	"slices"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
)

// A State says what a finding asks of the owner.
type State string

// The states.
const (
	Open     State = "open"     // it is wrong now
	Repaired State = "repaired" // it was wrong, and Fix has been done
	Note     State = "note"     // it is worth knowing, and stops no work
)

// A Finding is one line of a report.
type Finding struct {
	fault.Finding
	State State `json:"state"`
}

// A Report lists findings in the order of the checks.
type Report []Finding

func (r *Report) add(state State, findings ...fault.Finding) {
	for _, f := range findings {
		*r = append(*r, Finding{f, state})
	}
}

func finding(key, fix, cause string, a ...any) fault.Finding {
	return fault.Finding{Key: key, Cause: fmt.Sprintf(cause, a...), Fix: fix}
}

// Err is nil unless a finding is open.
func (r Report) Err() error {
	open := slices.DeleteFunc(slices.Clone(r), func(f Finding) bool { return f.State != Open })
	if len(open) == 0 {
		return nil
	}
	return fmt.Errorf("open findings: %d", len(open))
}

// Print writes the report for a person. A table would cut the causes short.
func (r Report) Print(w io.Writer) error {
	for _, f := range r {
		text := fmt.Sprintf("%-8s  %s\n%8s  %s", f.State, f.Cause, "fix:", f.Fix)
		if _, err := fmt.Fprintln(w, cli.Printable(text)); err != nil {
			return err
		}
	}
	return nil
}
