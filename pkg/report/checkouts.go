package report

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
)

// Checkouts says whether each project's branch matches its remote. Only with fetch does it use the
// network; what cannot be fetched is compared as it was last seen.
func Checkouts(c *home.Crew, fetch bool) Section {
	s := Section{Heading: "Checkouts", Claims: make([]Claim, len(c.Projects))}
	var all sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(c.Projects)) {
		p := c.Projects[name]
		shows := Evidence{Command: "git -C " + git.Quote(p.Repo) + " branch -vv --all"}
		all.Go(func() { s.Claims[i] = Claim{name + ": " + standing(p, fetch), []Evidence{shows}} })
	}
	all.Wait()
	return s
}

func standing(p home.Project, fetch bool) string {
	repo, text := p.Repository(), p.Branch
	s, err := repo.Standing(p.Push, fetch)
	switch {
	case err != nil && fetch:
		return standing(p, false) + "; " + cli.Line(err.Error(), 200)
	case err != nil:
		return "cannot be compared: " + cli.Line(err.Error(), 200)
	case s.Remote == "":
		text += " tracks no remote"
	case s.Ahead+s.Behind == 0:
		text += " matches " + s.Remote
	default:
		text += fmt.Sprintf(" is %d ahead of %s and %d behind", s.Ahead, s.Remote, s.Behind)
	}
	if s.Remote != "" && !fetch {
		text += ", as last fetched"
	}
	if dirty, _ := repo.Dirty(); dirty { // a bare repository has no files to differ
		text += "; " + p.Repo + " has uncommitted changes"
	}
	return text
}
