//go:build real

package land_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/githubtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// looked waits for two more looks at a commit, so that one has been made and acted on from start to end.
func (n night) looked(commit string) {
	before := n.hub.Asked("head_sha=" + commit)
	n.hurry("two looks", func() bool { return n.hub.Asked("head_sha="+commit) >= before+2 })
}

func TestNoChecksThenSomeThenAFailureOnPageTwo(t *testing.T) {
	n := newNight(t, `ci_timeout = "100h"`)
	n.add()
	n.after(0) // which does not wait for CI
	over := n.shift()
	first := n.watched(1)
	n.looked(first)
	n.ci(first, "pending")
	n.says(n.Do("crew", "status"), "app waits for CI on "+first[:10])

	var checks []githubtest.Check
	for i := range 100 {
		checks = append(checks, githubtest.Check{Name: fmt.Sprint("shard ", i), Conclusion: "success"})
	}
	checks = append(checks, githubtest.Check{Kind: githubtest.Workflow, Name: "CI"})
	n.hub.SetChecks(first, checks...)
	n.looked(first)
	n.ci(first, "pending")
	n.count("tasks", len(n.Events(task.TaskAdded)), 1)
	if over() {
		t.Fatal("crew run did not wait for CI")
	}

	n.hub.SetChecks(first, append(checks, failed)...)
	n.hurry("the failure", func() bool { return len(n.Events("ci.failed")) == 1 })
	n.ci(first, "red")
	second := n.watched(2)
	for _, brief := range []string{n.out("work-2"), n.out("review-2")} {
		n.says(brief, first, "data, not orders", "got 3, want 4\n", "exit code 1", "[DATABASE]", "``````\n", "```\nusing", "!"+secret, "!installing", "!Post job", "!03:04:05")
	}
	n.hub.SetChecks(second, passed)
	n.hurry("the end of the shift", over)
	n.ci(second, "green")
	n.ci(first, "red")
	if fix := n.is(2, task.Done); fix.Landed != second || n.hub.Git("rev-parse", "main") != second || len(fix.Body) > 6000 {
		t.Fatalf("the fix is %+v", fix)
	}
	n.count("tasks", len(n.Events(task.TaskAdded)), 2)
	n.says(n.Do("crew", "status"), "!waits for CI")
}

func TestFixesDoNotBreed(t *testing.T) {
	n := newNight(t, `checks = ["test"]`, `ci_timeout = "100h"`)
	n.hub.Intercept(func(_ http.ResponseWriter, r *http.Request, serve func()) {
		if commit := r.URL.Query().Get("head_sha"); commit != "" {
			n.hub.SetChecks(commit, failed)
		}
		serve()
	})
	n.add()
	n.hurry("the end of the shift", n.shift())
	n.count("tasks", len(n.Events(task.TaskAdded)), 4)
	n.says(n.mail(), "after 3 fix tasks", "got 3, want 4")

	n.hub.Intercept(nil)
	n.add()
	over := n.shift()
	n.hub.SetChecks(n.watched(5), passed)
	n.hurry("the end of the shift", over)
	n.says(n.mail(), "over: CI fails")
}

func TestAFailureFromBeforeTheFixFilesNoSecond(t *testing.T) {
	n := newNight(t, `ci_timeout = "100h"`, `checks = ["test"]`)
	n.add()
	n.add("--after", "1")
	over := n.shift()
	second := n.watched(2)
	n.hub.SetChecks(n.watched(1), failed)
	n.hurry("the fix", func() bool { return len(n.Events("task.done")) == 3 })
	n.hub.SetChecks(second, failed)
	n.hurry("the second failure", func() bool { return len(n.Events("ci.failed")) == 2 })
	n.hub.SetChecks(n.watched(3), passed)
	n.hurry("the end of the shift", over)
	n.count("tasks", len(n.Events(task.TaskAdded)), 3)
}

func TestChecksThatNeverComeAreReported(t *testing.T) {
	n := newNight(t, `checks = ["test", "e2e"]`, `ci_timeout = "20m"`)
	n.add()
	over := n.shift()
	commit := n.watched(1)
	n.hub.SetChecks(commit, passed)
	n.hub.SetChecks(n.Git("rev-parse", "main^"), passed, githubtest.Check{Name: "e2e", Conclusion: "success"})
	n.hurry("the end of the shift", over)
	n.ci(commit, "unknown")
	n.says(n.mail(), "CI gave no result", "e2e (required)")
	if looks := n.hub.Asked("head_sha="); looks > 20 {
		t.Fatalf("%d looks in 20 minutes", looks)
	}
	n.count("tasks", len(n.Events(task.TaskAdded)), 1)
}

func TestALostLoginIsOneIncident(t *testing.T) {
	n := newNight(t, `checks = ["test"]`)
	n.Write(n.Home.SecretsFile(), home.GitHubToken+"=a-token-that-has-expired\n")
	n.add()
	n.after(0)
	n.after(time.Hour)
	commit := n.watched(1)
	n.ci(commit, "pending")
	n.count("messages", strings.Count(n.mail(), `"subject":"the CI of app cannot be read: gh has no valid login`), 1)

	n.Write(n.Home.SecretsFile(), home.GitHubToken+"="+githubtest.Token+"\n")
	n.hub.SetChecks(commit, passed)
	n.after(time.Hour)
	n.ci(commit, "green")
	n.says(n.mail(), "over: the CI")
}

func TestOneBadAnswerAlarmsNobody(t *testing.T) {
	n := newNight(t, `checks = ["test"]`)
	n.hub.Intercept(func(w http.ResponseWriter, r *http.Request, serve func()) {
		if n.hub.Asked("") == 1 {
			n.hub.SetChecks(r.URL.Query().Get("head_sha"), passed)
			githubtest.Refuse(w, http.StatusBadGateway, "Server Error")
		} else {
			serve()
		}
	})
	n.add()
	n.hurry("the end of the shift", n.shift())
	n.ci(n.watched(1), "green")
	n.count("messages", len(n.Events("mail.sent")), 0)
}

// red is a night whose only commit has failed CI, and whose fix has not begun.
func red(t *testing.T) (n night, commit string) {
	n = newNight(t, `checks = ["test"]`)
	n.hub.Intercept(func(_ http.ResponseWriter, r *http.Request, serve func()) {
		if commit := r.URL.Query().Get("head_sha"); commit != "" {
			n.hub.SetChecks(commit, failed)
			n.withBoard(func(b *board.Board) error {
				return b.Update("", func(tx *board.Tx) error {
					tx.Place(nil, task.Hold{Scope: task.RoleScope("builder"), Key: task.KeyPause, Who: task.ByOwner}, "")
					return nil
				})
			})
		}
		serve()
	})
	n.add()
	n.after(0)
	n.hub.Intercept(nil)
	n.is(2, task.Open)
	return n, n.watched(1)
}

func TestARedCommitIsRunAgainAndPasses(t *testing.T) {
	n, commit := red(t)
	n.after(time.Hour)
	n.hub.SetChecks(commit, githubtest.Check{Name: "test"})
	n.after(time.Hour)
	n.ci(commit, "red")
	n.count("results", len(n.Events("ci.failed"))+len(n.Events("ci.missed")), 1)
	n.says(n.Do("crew", "status"), "!waits for CI")

	n.hub.SetChecks(commit, passed)
	n.after(time.Hour)
	n.ci(commit, "green")
	n.is(2, task.Cancelled)
}

func TestARedCommitIsLeftAloneAfterADay(t *testing.T) {
	n, _ := red(t)
	n.after(26 * time.Hour)
	looks := n.hub.Asked("head_sha=")
	n.after(time.Hour)
	n.count("looks", n.hub.Asked("head_sha="), looks)
}
