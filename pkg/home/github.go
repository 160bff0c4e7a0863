package home

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// GitHubToken is the name in secrets.env of the token that gh is given. Without it, gh uses its own login.
const GitHubToken = "CREW_GITHUB_TOKEN"

// GitHub is a project's keys for landing through GitHub.
type GitHub struct {
	// Slug is OWNER/NAME or HOST/OWNER/NAME. With one, the CI of whatever is pushed is watched.
	Slug string `toml:"github"`
	// PullRequests has each task land by one. AutoMerge has code merge it once it is green.
	PullRequests bool `toml:"pull_request"`
	AutoMerge    bool `toml:"auto_merge"`
	// Checks are the names of the checks without which a commit is not green.
	Checks    []string `toml:"checks"`
	CITimeout Duration `toml:"ci_timeout"`
	// OwnerLogin is the one account whose comments count, or "" for the one that gh is logged in to.
	OwnerLogin string `toml:"github_owner"`
}

// CIPatience is how long a commit's checks may take before the owner is told.
func (g GitHub) CIPatience() time.Duration { return cmp.Or(g.CITimeout.Duration, time.Hour) }

// Hosted splits the slug into a host and OWNER/NAME.
func (g GitHub) Hosted() (host, repo string) {
	if strings.Count(g.Slug, "/") == 2 {
		host, repo, _ = strings.Cut(g.Slug, "/")
		return host, repo
	}
	return "github.com", g.Slug
}

func (p Project) githubProblem() string {
	word := func(text, more string) bool { return strings.Trim(text, ".") != "" && isWord(text, more) }
	host, repo := p.Hosted()
	owner, name, _ := strings.Cut(repo, "/")
	switch {
	case slices.Contains(p.Secrets, GitHubToken):
		return "gives " + GitHubToken + " to its gate, which runs what agents wrote; take it out of secrets"
	case p.Slug == "" && (p.PullRequests || p.AutoMerge || p.Checks != nil || p.CITimeout.Duration != 0 || p.OwnerLogin != ""):
		return `has keys for GitHub, but no repository there; add github = "OWNER/NAME"`
	case p.Slug == "":
	case !word(host, ".:") || !word(owner, ".") || !word(name, ".") || strings.HasSuffix(name, ".git"):
		return `has a github that is not "OWNER/NAME" or "HOST/OWNER/NAME"; correct it`
	case p.Push == "":
		return `has github, but no remote to push to; add push = "origin"`
	case p.AutoMerge && !p.PullRequests:
		return "has auto_merge, but opens no pull requests; add pull_request = true"
	}
	return ""
}
