package desk

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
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

func checkProject(c *home.Crew, p *task.Proposal) error {
	if _, taken := c.Projects[p.Name]; taken || p.Name == home.NoProject {
		return fault.Usage("there is a project %s already; choose another name", p.Name)
	}
	if p.Value("repo") == "" {
		return fault.Usage("give the repository's folder, with --repo")
	}
	repo, err := git.Discover(c.Resolve(p.Value("repo")))
	if err != nil {
		return err
	}
	repo.Branch = cmp.Or(p.Value("branch"), repo.Branch)
	setup, gate := home.Detect(repo.Files(repo.Branch))
	p.Values = map[string][]string{
		"repo": {repo.Dir}, "branch": {repo.Branch}, "setup": {cmp.Or(p.Value("setup"), setup)}, "gate": {cmp.Or(p.Value("gate"), gate, home.Auto)},
	}
	return repo.Check()
}

func enactProject(c *home.Crew, _ *board.Tx, q task.Question) error {
	p := q.Proposal
	if c.Projects[p.Name].Repo == p.Value("repo") {
		return nil
	}
	return c.Register(home.Project{
		Name: p.Name, Repo: p.Value("repo"), Branch: p.Value("branch"), Setup: p.Value("setup"), Gate: p.Value("gate"), Review: c.UsualReviewer(),
	})
}

func grantOf(p *task.Proposal) home.Grant {
	return home.Grant{Tools: p.Values["tool"], Owns: p.Values["owns"], Writable: p.Values["writable"], Secrets: p.Values["secret"], MCP: p.Values["mcp"]}
}

func checkGrant(c *home.Crew, p *task.Proposal) (err error) {
	if len(p.Values) == 0 || p.Name == home.Chief {
		return fault.Usage("name at least one right, for a role other than the chief; see `crew-propose grant --help`")
	}
	for _, tool := range p.Values["tool"] {
		if strings.HasPrefix(tool, "-") { // the client would take it for a flag
			return fault.Usage("%q is not a tool; name one such as WebFetch", tool)
		}
	}
	for i, path := range p.Values["writable"] {
		if p.Values["writable"][i], err = writable(c.Home, path); err != nil {
			return err
		}
	}
	return c.CheckGrant(p.Name, grantOf(p))
}

// writable returns the place that a path really leads to, which is what the sandbox would open.
func writable(h home.Home, path string) (string, error) {
	target, err := filepath.EvalSymlinks(h.Resolve(path))
	if err != nil {
		return "", fault.Usage("%v; name a folder that exists", err)
	}
	own, err := filepath.EvalSymlinks(string(h))
	if inside, unrelated := filepath.Rel(own, target); unrelated == nil && filepath.IsLocal(inside) {
		return "", fault.Usage("%s is in the crew's home, where a run could change its own rights; choose another folder", path)
	}
	return target, err
}

func enactGrant(c *home.Crew, _ *board.Tx, q task.Question) error {
	if err := c.CheckGrant(q.Proposal.Name, grantOf(q.Proposal)); err != nil {
		return err
	}
	return c.AddGrant(q.Proposal.Name, grantOf(q.Proposal))
}
