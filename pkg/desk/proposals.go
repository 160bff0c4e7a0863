package desk

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/task"
)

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

func checkLoop(c *home.Crew, p *task.Proposal) error {
	if _, err := os.Stat(c.Path("loops", p.Name)); err == nil {
		return fault.Usage("there is a loop %s already; choose another name", p.Name)
	}
	for name, text := range p.Files {
		if strings.TrimSpace(text) == "" {
			return fault.Usage("the loop's %s is empty; see `crew-propose loop --help`", name)
		}
	}
	temp, err := os.MkdirTemp("", "loop")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }() // a leftover in TMPDIR harms nothing
	dir := filepath.Join(temp, p.Name)
	if err := durable.WriteDir(dir, p.Files); err != nil {
		return err
	}
	l, err := loop.Read(c.Home, p.Name, dir)
	if err == nil && l.Role != loop.Clerk { // the proposer cannot mend a missing clerk; the owner hears of that
		err = l.CheckRole(c)
	}
	if err != nil {
		return fault.Usage("%s", strings.ReplaceAll(err.Error(), dir+"/", ""))
	}
	for _, path := range l.Writable {
		if _, err := writable(c.Home, path); err != nil {
			return err
		}
	}
	return nil
}

func enactLoop(c *home.Crew, _ *board.Tx, q task.Question) error {
	return durable.WriteDir(c.Path("loops", q.Proposal.Name), q.Proposal.Files)
}
