package desk

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// A proposer is one kind of proposal. check may fill in what was left out. enact is called in the
// answer's transaction, and again if that did not commit, so it must be safe to repeat.
type proposer struct {
	asks  string
	check func(*home.Crew, *task.Proposal) error
	enact func(*home.Crew, *board.Tx, task.Question) error
}

var proposers = map[string]proposer{
	"project": {"Take on the project", checkProject, enactProject},
	"grant":   {"Give more rights to", checkGrant, enactGrant},
	"loop":    {"Start the loop", checkLoop, enactLoop},
	// These are put by code of their own, and not through Propose.
	charter.Kind: {enact: enactCharter},
	DeployKind:   {enact: enactDeploy},
}

// maxProposal keeps a proposal to what the owner can read whole in one message.
const maxProposal = 3000

// Propose asks the owner to approve a change. Code writes the question, so that it shows all that will be done.
func (d *Desk) Propose(p task.Proposal, reason string) (int64, error) {
	c, err := d.Home.Crew()
	if err != nil {
		return 0, err
	}
	if !home.ValidName(p.Name) {
		return 0, fault.Usage("%q cannot be a name; use letters, digits, - and _", p.Name)
	}
	if err := proposers[p.Kind].check(c, &p); err != nil {
		return 0, err
	}
	text := fmt.Sprintf("%s %s?\n", proposers[p.Kind].asks, p.Name)
	for _, key := range slices.Sorted(maps.Keys(p.Values)) {
		for _, value := range p.Values[key] {
			text += fmt.Sprintf("\n%s: %q", key, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		text += fmt.Sprintf("\n\n%s:\n| %s", name, strings.ReplaceAll(strings.TrimSpace(p.Files[name]), "\n", "\n| "))
	}
	if len(text) > maxProposal || d.clean(cli.Printable(text)) != strings.TrimSpace(text) || strings.ContainsFunc(text, misleads) {
		return 0, fault.Usage("a proposal is at most %d bytes of plain text, with no secret in it; shorten it", maxProposal)
	}
	if reason = d.clean(reason); reason != "" {
		text += "\n\nWhy: " + cli.Line(reason, 400)
	}
	return d.put("propose", task.Question{Text: text, Options: []string{task.Approve, task.Decline}, Proposal: &p})
}

// misleads reports a character that makes text look other than it is: it turns it round, or breaks its line.
func misleads(r rune) bool { return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }

func (d *Desk) enact(tx *board.Tx, q task.Question) error {
	c, err := d.Home.Crew()
	if err != nil {
		return err
	}
	return proposers[q.Proposal.Kind].enact(c, tx, q)
}
