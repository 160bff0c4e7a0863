package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"html_url"`
	// State is "closed" for one that has merged too.
	State  string `json:"state"`
	Merged bool   `json:"merged"`
	// MergeCommit is on the base once it has merged.
	MergeCommit string `json:"merge_commit_sha"`
	// Mergeable is nil while GitHub has yet to work it out.
	Mergeable *bool                `json:"mergeable"`
	Head      struct{ SHA string } `json:"head"`
}

// Pull returns a pull request as it now stands.
func (c Client) Pull(ctx context.Context, number int) (Pull, error) {
	return call[Pull](ctx, c, "GET", c.path("pulls/%d", number), nil)
}

// Find returns the number of a branch's pull request, whatever its state, or zero.
func (c Client) Find(ctx context.Context, branch string) (int, error) {
	_, repo := c.Project.Hosted()
	owner, _, _ := strings.Cut(repo, "/")
	found, err := call[[]Pull](ctx, c, "GET", c.path("pulls?state=all&head=%s", url.QueryEscape(owner+":"+branch)), nil)
	if len(found) == 0 {
		return 0, err
	}
	return found[0].Number, err
}

// Open opens a pull request. Ask Find first: GitHub refuses a second one only while the first is open.
func (c Client) Open(ctx context.Context, branch, base, title, body string) (Pull, error) {
	return call[Pull](ctx, c, "POST", c.path("pulls"), map[string]string{"head": branch, "base": base, "title": title, "body": body})
}

// Reopen opens a closed pull request again.
func (c Client) Reopen(ctx context.Context, number int) (Pull, error) {
	return call[Pull](ctx, c, "PATCH", c.path("pulls/%d", number), map[string]string{"state": "open"})
}

// Merge squashes a pull request onto its base, if its head is still this commit. refusal is
// GitHub's reason where the repository's rules do not allow that.
func (c Client) Merge(ctx context.Context, number int, head string) (refusal string, err error) {
	_, err = call[struct{}](ctx, c, "PUT", c.path("pulls/%d/merge", number), map[string]string{"sha": head, "merge_method": "squash"})
	if answered(err, 405, 409, 422) {
		return err.Error(), nil
	}
	return "", err
}

// A Comment is something that the owner wrote on a pull request.
type Comment struct {
	// ID is unique among all kinds of comment.
	ID, Text string
}

type remark struct {
	ID                int64
	User              struct{ Login string }
	Body, State, Path string
	Line              int
	Review            int64 `json:"pull_request_review_id"`
}

// Comments returns the owner's reviews, comments on lines and comments on the whole, and nobody
// else's. It leaves out an approval's own text, and a review that is not yet submitted.
func (c Client) Comments(ctx context.Context, number int) (comments []Comment, err error) {
	owner := c.Project.OwnerLogin
	var drafts []int64
	for _, kind := range [][2]string{{"review", "pulls/%d/reviews"}, {"line", "pulls/%d/comments"}, {"comment", "issues/%d/comments"}} {
		all, err := pages[[]remark](ctx, c, c.path(kind[1], number), "")
		if err != nil {
			return nil, err
		}
		for _, r := range slices.Concat(all...) {
			if owner == "" {
				if owner, err = c.login(ctx); err != nil {
					return nil, err
				}
			}
			switch {
			case r.State == "PENDING":
				drafts = append(drafts, r.ID)
			case owner == "", !strings.EqualFold(r.User.Login, owner), slices.Contains(drafts, r.Review):
			case r.State == "APPROVED", r.State == "DISMISSED", strings.TrimSpace(r.Body) == "":
			default:
				if r.Path != "" {
					r.Body = fmt.Sprintf("%s:%d: %s", r.Path, r.Line, r.Body)
				}
				comments = append(comments, Comment{fmt.Sprint(kind[0], "-", r.ID), c.clean(r.Body)})
			}
		}
	}
	return comments, nil
}

func (c Client) login(ctx context.Context) (string, error) {
	user, err := call[struct{ Login string }](ctx, c, "GET", "user", nil)
	if answered(err, 403) { // as for an app's token
		err = fmt.Errorf("%w; set the project's github_owner", err)
	}
	return user.Login, err
}
