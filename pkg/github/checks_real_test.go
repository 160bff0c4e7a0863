//go:build real

package github_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/github"
	"nightcrew/pkg/githubtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

type check = githubtest.Check

// These tests need gh.
func client(t *testing.T) (github.Client, *githubtest.Server) {
	hub := githubtest.New(t)
	for _, entry := range append(hub.Env, "HOME="+t.TempDir(), "XDG_CONFIG_HOME=", "GH_CONFIG_DIR=", "GH_TOKEN=", "GH_ENTERPRISE_TOKEN=", "DBUS_SESSION_BUS_ADDRESS=disabled:") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return github.Client{Project: home.GitHub{Slug: hub.Slug}, Secrets: home.Secrets{home.GitHubToken: githubtest.Token}}, hub
}

// expect checks the result of a look: "green", or a part of what is pending or of the evidence.
func expect(t *testing.T, c github.Client, w *task.Watch, at time.Duration, want string) {
	t.Helper()
	ci, err := c.Look(t.Context(), w, time.Unix(1e9, 0).Add(at))
	got := ci.Pending + c.Evidence(t.Context(), ci.Failed)
	if err != nil || ci.Green() != (want == "green") || !ci.Green() && !strings.Contains(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

var test = check{Name: "test", Conclusion: "success"}

func TestWhatIsGreen(t *testing.T) {
	c, hub := client(t)
	c.Project.Checks = []string{"test"}
	for want, checks := range map[string][]check{
		"green":                    {test, {Name: "docs", Conclusion: "skipped"}},
		"test (required)":          {{Name: "test", Conclusion: "skipped"}},
		"lint (cancelled)":         {test, {Name: "lint", Conclusion: "cancelled"}},
		"CI (no result)":           {test, {Kind: githubtest.Workflow, Name: "CI"}},
		"jenkins (no result)":      {test, {Kind: githubtest.Status, Name: "jenkins"}},
		"jenkins: error \nit fell": {test, {Kind: githubtest.Status, Name: "jenkins", Conclusion: "error", Log: "it fell"}},
		"CI: startup_failure":      {{Kind: githubtest.Workflow, Name: "CI", Conclusion: "startup_failure"}},
		"no log":                   {{Name: "test", Conclusion: "timed_out"}},
	} {
		hub.SetChecks("abc", checks...)
		expect(t, c, &task.Watch{Commit: "abc"}, 0, want)
	}
}

func TestUnnamedChecksMustSettle(t *testing.T) {
	c, hub := client(t)
	w := &task.Watch{Commit: "abc"}
	expect(t, c, w, 0, "no check has run")
	hub.SetChecks("abc", test)
	expect(t, c, w, time.Hour, "more may come")
	hub.SetChecks("abc", test, test)
	expect(t, c, w, time.Hour+time.Minute, "more may come")
	expect(t, c, w, time.Hour+2*time.Minute, "green")
}

func TestATokenThatCannotReadCheckRuns(t *testing.T) {
	c, hub := client(t)
	hub.Intercept(func(w http.ResponseWriter, r *http.Request, serve func()) {
		if strings.HasSuffix(r.URL.Path, "/check-runs") {
			githubtest.Refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
		} else {
			serve()
		}
	})
	hub.SetChecks("abc", test, check{Kind: githubtest.Workflow, Name: "CI", Conclusion: "success"})
	expect(t, c, &task.Watch{Commit: "abc"}, 0, "this token cannot read")
	c.Project.Checks = []string{"test"}
	expect(t, c, &task.Watch{Commit: "abc"}, 0, "green")
}

func TestEvidenceIsBounded(t *testing.T) {
	c, hub := client(t)
	long := check{Name: strings.Repeat("é", 900), Conclusion: "failure", Log: strings.Repeat("error: é\n", 20_000) + "the end"}
	hub.SetChecks("abc", long, long, long, long, long)
	ci, err := c.Look(t.Context(), &task.Watch{Commit: "abc"}, time.Time{})
	if got := c.Evidence(t.Context(), ci.Failed); err != nil || len(got) > 5500 || !strings.HasSuffix(got, "the end\n\n2 more failed.") {
		t.Fatalf("%v; %d bytes: %s", err, len(got), got)
	}
}
