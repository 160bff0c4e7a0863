package charter

import (
	"fmt"
	"slices"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
)

// listRuns is how many of a role's latest runs a listing measures.
const listRuns = 500

// A Row is one version of a role's charter, with how it has done.
type Row struct {
	Role string `json:"role"`
	Version
	// State is current, probation, reverted or earlier.
	State string `json:"state"`
	Tally
	// CostUSD sums the known costs of the runs that the tally counts.
	CostUSD float64 `json:"cost_usd"`
	// Baseline is what a version on probation is compared with. Proposal is the open question about the role.
	Baseline *Tally `json:"baseline,omitempty"`
	Proposal int64  `json:"proposal,omitempty"`
}

// Note says in words what is going on with the version.
func (r Row) Note() string {
	switch {
	case r.Proposal != 0:
		return fmt.Sprintf("see `crew charter diff %s`, then approve or decline %d", r.Role, r.Proposal)
	case r.Baseline != nil:
		return fmt.Sprintf("judged on %d tasks, against %s before it", probation, r.Baseline)
	}
	return ""
}

// List returns a row for each of a role's versions, in the order of versionsOf.
func List(h home.Home, b *board.Board, role string) (rows []Row, err error) {
	versions, err := versionsOf(h, role)
	if err != nil {
		return nil, err
	}
	s, err := standingOf(b, role)
	if err != nil {
		return nil, err
	}
	tries, err := sample{Role: role, Runs: listRuns}.Tries(b)
	if err != nil {
		return nil, err
	}
	for _, v := range versions {
		own := slices.DeleteFunc(slices.Clone(tries), func(t Try) bool { return t.Run.Charter != v.Version || t.Mark == Pending })
		row := Row{Role: role, Version: v, State: "earlier", Tally: tallyOf(own)}
		for _, try := range own {
			row.CostUSD += board.TotalOf(try.Run).CostUSD
		}
		if slices.Contains(s.Failed, v.Version) {
			row.State = "reverted"
		}
		rows = append(rows, row)
	}
	rows[0].State = "current"
	if s.Trial != nil && s.Trial.Version == versions[0].Version {
		rows[0].State, rows[0].Baseline = "probation", &s.Trial.Baseline
	}
	open, err := Proposed(b, role)
	rows[0].Proposal = open.ID
	return rows, err
}
