package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/task"
)

// settling is how long all checks must have passed, with no new one, where the project names
// none. A slower service may not even have announced its checks when the first have passed.
const settling = time.Minute

// A Check is a check run, a workflow run, a job or a commit status.
type Check struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Commit string `json:"head_sha"`
	// Conclusion is "" until it has ended.
	Conclusion string                          `json:"conclusion"`
	URL        string                          `json:"html_url"`
	App        struct{ Slug string }           `json:"app"`
	Output     struct{ Title, Summary string } `json:"output"`
	// Workflow is set for a workflow run.
	Workflow int64 `json:"workflow_id"`
}

const actions = "github-actions"

func (c Check) failed() bool {
	return slices.Contains([]string{"failure", "error", "timed_out", "startup_failure", "action_required"}, c.Conclusion)
}

// clear reports that the check is over, and holds nothing against the commit.
func (c Check) clear() bool {
	return slices.Contains([]string{"success", "neutral", "skipped"}, c.Conclusion)
}

// A CI is how a commit's checks stand: failed, pending, or else green.
type CI struct {
	Failed []Check
	// Pending says what is still missing.
	Pending string
}

// Green reports that all checks have come and passed.
func (ci CI) Green() bool { return len(ci.Failed) == 0 && ci.Pending == "" }

// A page is one of any of the lists of checks.
type page struct {
	Total     int     `json:"total_count"`
	CheckRuns []Check `json:"check_runs"`
	Workflows []Check `json:"workflow_runs"`
	Jobs      []Check `json:"jobs"`
	Statuses  []struct {
		Context, State, Description string
		URL                         string `json:"target_url"`
	}
}

// list returns the checks of exactly this commit. If GitHub counts more than it gave, a check
// that never ends stands in for the rest.
func (c Client) list(ctx context.Context, commit, path, query string) (checks []Check, err error) {
	all, err := pages[page](ctx, c, path, query)
	total := 0
	for _, p := range all {
		total, checks = max(total, p.Total), slices.Concat(checks, p.CheckRuns, p.Workflows)
		for _, job := range p.Jobs {
			job.App.Slug = actions
			checks = append(checks, job)
		}
		for _, s := range p.Statuses {
			check := Check{Name: s.Context, Commit: commit, Conclusion: strings.TrimSuffix(s.State, "pending"), URL: s.URL}
			check.Output.Summary = s.Description
			checks = append(checks, check)
		}
	}
	if len(checks) < total {
		checks = append(checks, Check{Name: "checks that GitHub did not list", Commit: commit})
	}
	return slices.DeleteFunc(checks, func(check Check) bool { return check.Commit != commit }), err
}

// checks reads all three of GitHub's lists. Only the workflow runs show that jobs are still to come.
func (c Client) checks(ctx context.Context, commit string) ([]Check, error) {
	workflows, err := c.list(ctx, commit, c.path("actions/runs"), "&head_sha="+commit)
	if err != nil {
		return nil, err
	}
	runs, err := c.list(ctx, commit, c.path("commits/%s/check-runs", commit), "&filter=latest")
	if answered(err, 403) && strings.Contains(err.Error(), "not accessible") {
		runs, err = c.jobs(ctx, commit, workflows)
	}
	if err != nil {
		return nil, err
	}
	statuses, err := c.list(ctx, commit, c.path("commits/%s/status", commit), "")
	return slices.Concat(runs, statuses, workflows), err
}

// jobs stands in for check runs, which a fine-grained token cannot read. It hides the checks of
// other services, so only a project that names its checks can be green by it.
func (c Client) jobs(ctx context.Context, commit string, workflows []Check) (all []Check, err error) {
	if len(c.Project.Checks) == 0 {
		all = []Check{{Name: "checks that this token cannot read (name the jobs that count in the project's checks)"}}
	}
	for _, w := range workflows {
		jobs, err := c.list(ctx, commit, c.path("actions/runs/%d/jobs", w.ID), "")
		all = append(all, jobs...)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Look reads the CI of the watched commit, and notes in w what the next look must know.
func (c Client) Look(ctx context.Context, w *task.Watch, now time.Time) (CI, error) {
	checks, err := c.checks(ctx, w.Commit)
	if err != nil {
		return CI{}, err
	}
	ci := judge(checks, c.Project.Checks)
	ci.Pending = cli.Line(c.clean(ci.Pending), 200)
	switch {
	case !ci.Green():
		w.Passing, w.Steady = 0, time.Time{}
	case len(c.Project.Checks) == 0:
		if w.Passing != len(checks) {
			w.Passing, w.Steady = len(checks), now
		}
		if now.Sub(w.Steady) < settling {
			ci.Pending = "the checks so far have passed, and more may come"
		}
	}
	return ci, nil
}

func judge(checks []Check, required []string) (ci CI) {
	var open, passed []string
	for _, c := range checks {
		switch {
		case c.failed():
			ci.Failed = append(ci.Failed, c)
		case !c.clear():
			open = append(open, fmt.Sprintf("%s (%s)", c.Name, cmp.Or(c.Conclusion, "no result")))
		case c.Conclusion == "success":
			passed = append(passed, c.Name)
		}
	}
	if jobs := slices.DeleteFunc(slices.Clone(ci.Failed), func(c Check) bool { return c.Workflow != 0 }); len(jobs) > 0 {
		ci.Failed = jobs // a workflow only repeats what its jobs say
	}
	for _, name := range required {
		if len(open) == 0 && !slices.Contains(passed, name) {
			open = append(open, name+" (required)")
		}
	}
	switch {
	case len(ci.Failed) > 0:
	case len(open) > 0:
		ci.Pending = "still missing: " + strings.Join(open, ", ")
	case len(passed) == 0:
		ci.Pending = "no check has run"
	}
	return ci
}
