//go:build real

package land_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/githubtest"
	"nightcrew/pkg/task"
)

// opened is a night whose first task has a pull request.
func opened(t *testing.T, keys ...string) night {
	n := newNight(t, append(keys, "pull_request = true", `checks = ["test"]`)...)
	n.add()
	n.after(0)
	n.is(1, task.Landing)
	n.count("pull requests", len(n.hub.Pulls()), 1)
	return n
}

// merge has a person merge the first pull request, with CI passing on the result.
func (n night) merge() string {
	commit := n.hub.Merge(1)
	n.hub.SetChecks(commit, passed)
	return commit
}

// pushByHand adds a commit to a branch of the remote, as another person would.
func (n night) pushByHand(branch, file string) {
	n.Do("sh", "-ec", `rm -rf other; git clone -q -b "$2" "$1" other; cd other; echo theirs >"$3"; git add .
		git -c user.name=other -c user.email=other@example.com commit -qm theirs; git push -q`, "sh", n.hub.Remote, branch, file)
}

func TestAPersonMerges(t *testing.T) {
	n := opened(t, `ci_timeout = "100h"`)
	start := n.Git("rev-parse", "main")
	n.add("--after", "1")
	n.says(n.Do("dispatch", "--explain"), "pull/1", "waits for CI", "waits for task 1")
	n.says(n.Do("crew", "status"), "Held", "waits for CI")

	over := n.shift()
	n.hurry("a look at CI", func() bool { return n.hub.Asked("/status") > 0 })
	if over() {
		t.Fatal("crew run did not wait for CI")
	}
	n.hub.SetChecks(n.hub.Head(1), passed)
	n.hurry("the end of the shift, which waits for no person", over)
	n.after(time.Hour)
	n.says(n.Do("dispatch", "--explain"), "merge it, or comment", "owner")
	n.says(n.Do("crew", "status"), "For you", "merge it, or comment")
	n.count("messages", strings.Count(n.mail(), `"subject"`), 1)

	merged, mine := n.merge(), filepath.Join(n.Repo, "src", "1")
	n.Write(mine, "mine")
	n.after(time.Hour)
	n.is(1, task.Landing)
	n.says(n.Do("cat", mine)+n.Git("rev-parse", "main")+n.mail(), "mine"+start, "cannot land")

	n.Do("rm", mine)
	n.Write(filepath.Join(n.Repo, "src", "start"), "edited")
	n.after(0)
	n.says(n.is(1, task.Done).Landed+n.Git("rev-parse", "main"), merged+merged)
	n.says(n.Git("status", "--short"), "M src/start")
	n.says(n.out("saw-2"), "1\n")
	n.ci(merged, "green")
	if _, err := os.Stat(n.Home.WorkDir(1)); err == nil {
		t.Fatal("the checkout is still there")
	}
}

func TestCodeMergesOnlyTheHeadThatIsGreen(t *testing.T) {
	n := opened(t, "auto_merge = true")
	first := n.hub.Head(1)
	n.hub.SetChecks(first, failed)
	n.after(time.Minute)
	n.says(n.out("work-1"), "CI failed", "got 3, want 4", "!"+secret)
	n.says(n.out("review-1"), "got 3, want 4")
	n.count("attempts", n.Task(1).Attempts, 1)

	n.hub.SetChecks(first, passed)
	n.after(time.Minute)
	n.is(1, task.Landing)

	n.hub.SetChecks(n.hub.Head(1), passed)
	n.hub.Intercept(func(w http.ResponseWriter, r *http.Request, serve func()) {
		if r.Method == http.MethodPut {
			githubtest.Refuse(w, http.StatusMethodNotAllowed, "At least 1 approving review is required")
		} else {
			serve()
		}
	})
	n.after(time.Minute)
	n.says(n.mail(), "refuses the merge", "approving review")

	n.hub.Intercept(func(_ http.ResponseWriter, r *http.Request, serve func()) {
		if serve(); r.Method == http.MethodPut {
			n.hub.SetChecks(n.hub.Git("rev-parse", "main"), passed)
		}
	})
	n.after(time.Minute)
	n.says(n.is(1, task.Done).Landed, n.hub.Git("rev-parse", "main"))
	n.count("pull requests", len(n.hub.Pulls()), 1)
	n.count("tasks", len(n.Events(task.TaskAdded)), 1)
}

func TestOnlyTheOwnersCommentsReopenAndOnceEach(t *testing.T) {
	n := opened(t)
	first := n.hub.Head(1)
	for range 100 {
		n.hub.Say(githubtest.Remark{Pull: 1, Login: "passer-by", Path: "src/1", Body: "a stranger's wish"})
	}
	n.hub.Say(githubtest.Remark{Pull: 1, Login: githubtest.Login, State: "APPROVED", Body: "looks fine"},
		githubtest.Remark{Pull: 1, Login: githubtest.Login, State: "PENDING", Body: "a draft"})
	n.after(time.Minute)
	n.count("reopenings", len(n.Events("task.reopened")), 0)

	n.hub.Say(githubtest.Remark{Pull: 1, Login: githubtest.Login, Path: "src/1", Body: "rename this"},
		githubtest.Remark{Pull: 1, Login: githubtest.Login, State: "COMMENTED", Body: "add a test"},
		githubtest.Remark{Pull: 1, Login: githubtest.Login, Body: "and the manual"})
	n.after(time.Minute)
	n.after(time.Minute)
	n.says(n.out("work-1"), "src/1:1: rename this", "add a test", "and the manual", "!stranger", "!looks fine", "!a draft")
	n.count("reopenings", len(n.Events("task.reopened")), 1)
	n.count("notes", len(n.Events(task.TaskNoted)), 3)
	n.count("attempts", n.is(1, task.Landing).Attempts, 0)
	n.says(n.hub.Head(1), "!"+first)
}

func TestAClosedPullRequestBlocksUntilTheOwnerSays(t *testing.T) {
	n := opened(t)
	n.hub.Close(1)
	n.after(time.Minute)
	n.after(time.Hour)
	n.says(n.is(1, task.Blocked).Reason+n.mail(), "closed without merging", "blocked: task 1")

	n.Do("crew-board", "unblock", "1")
	n.after(0)
	n.is(1, task.Landing)
	if pulls := n.hub.Pulls(); len(pulls) != 1 || pulls[0].Closed {
		t.Fatalf("the pull requests are %+v", pulls)
	}
	n.after(2 * time.Hour)
	n.says(n.mail(), "CI gave no result")
	n.after(15 * 24 * time.Hour)
	n.says(n.is(1, task.Blocked).Reason, "14 days")
}

func TestAConflictOnTheRemoteGoesBackToItsAuthor(t *testing.T) {
	n := opened(t)
	n.pushByHand("main", "src/1")
	n.after(time.Minute)
	n.says(n.out("work-1"), "left conflicts")
	n.merge()
	n.after(time.Minute)
	n.is(1, task.Done)
}

func TestOtherPeoplesCommitsAreNeitherMergedNorReplaced(t *testing.T) {
	n := opened(t, "auto_merge = true")
	ours := n.hub.Head(1)
	n.pushByHand(n.hub.Pulls()[0].Head, "src/theirs")
	theirs := n.hub.Head(1)
	n.hub.SetChecks(ours, passed)
	n.hub.SetChecks(theirs, passed)
	n.after(time.Minute)
	n.says(n.mail(), "yours to merge")
	n.hub.Say(githubtest.Remark{Pull: 1, Login: githubtest.Login, Body: "once more"})
	n.after(time.Hour)
	n.says(n.is(1, task.Blocked).Reason+n.hub.Head(1), "would replace that", theirs)

	n.merge()
	n.Do("crew-board", "unblock", "1")
	n.after(0)
	n.says(n.is(1, task.Blocked).Reason, "merged without the task's latest work")
	n.Do("test", "-e", filepath.Join(n.Home.WorkDir(1), "src", "1"))
}

func TestTheOwnersOwnCommitsAreNotPublished(t *testing.T) {
	n := newNight(t, "pull_request = true")
	n.Git("commit", "-q", "--allow-empty", "-m", "private")
	n.add()
	n.after(0)
	n.says(n.mail(), "commits that the remote lacks")
	n.says(n.hub.Git("branch"), "main", "!nightcrew")

	n.Git("push", "-q", "origin", "main")
	n.Env = append(n.Env, "CREW_DRY_RUN=1")
	asked := n.hub.Asked("")
	n.after(0)
	n.count("requests in a dry run", n.hub.Asked(""), asked)
	n.Env = n.Env[:len(n.Env)-1]
	n.after(0)
	n.count("pull requests", len(n.hub.Pulls()), 1)
	n.Do("crew-board", "cancel", "1")
	n.says(n.mail(), "no longer watched")
}

// The wrapper is killed when GitHub has acted, and before it has heard so.
func TestAKillRepeatsNothing(t *testing.T) {
	n := newNight(t)
	n.Configure("attempts = 1")
	n.Project("true", "", "pull_request = true", "auto_merge = true", `checks = ["test"]`, `push = "origin"`, fmt.Sprintf("github = %q", n.hub.Slug))
	reached, killed := make(chan struct{}), make(chan struct{})
	n.hub.Intercept(func(_ http.ResponseWriter, r *http.Request, serve func()) {
		if commit := r.URL.Query().Get("head_sha"); commit != "" {
			n.hub.SetChecks(commit, passed)
		}
		if serve(); r.Method != http.MethodGet {
			reached <- struct{}{}
			<-killed
		}
	})
	n.add()
	n.Do("agent-wrap", "--task", "1")
	for range 2 { // while it opens the pull request, and while it merges that
		cmd := n.Command("crew-land", "--task", "1")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		select {
		case <-reached:
		case err := <-ended:
			t.Fatalf("it ended too soon: %v\n%s", err, n.Do("crew-board", "show", "1"))
		}
		_ = cmd.Process.Kill()
		if <-ended == nil {
			t.Fatal("it outlived the kill")
		}
		killed <- struct{}{}
	}
	n.after(0)
	n.says(n.is(1, task.Done).Landed, n.hub.Git("rev-parse", "main"))
	n.count("pull requests opened", n.hub.Asked("POST "), 1)
	n.count("merges", n.hub.Asked("PUT "), 1)
}

func TestAKillWhileTheBranchFollowsIsMended(t *testing.T) {
	n := opened(t)
	merged := n.merge()
	n.pushByHand("main", "src/later")
	n.hub.SetChecks(n.hub.Git("rev-parse", "main"), passed)
	writing := filepath.Join(n.Out, "writing")
	n.Write(filepath.Join(n.Repo, ".git", "info", "attributes"), "src/later filter=stuck\n")
	n.Git("config", "filter.stuck.smudge", "touch '"+writing+"'; sleep 60")
	n.Advance(time.Minute)
	cmd := n.Command("crew-land", "--task", "1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	n.Await("git to write", func() bool { _, err := os.Stat(writing); return err == nil })
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	n.Git("config", "--unset", "filter.stuck.smudge")
	n.after(0)
	n.says(n.is(1, task.Done).Landed, merged)
	n.says(n.Git("rev-parse", "main")+n.Git("status", "--short")+".", n.hub.Git("rev-parse", "main")+".")
}

// Task 1 is looked at first, but merged last.
func TestMergesThatAreSeenOutOfOrderHideNoFailure(t *testing.T) {
	n := opened(t)
	n.add()
	n.after(0)
	earlier, tip := n.hub.Merge(2), n.hub.Merge(1)
	n.hub.SetChecks(earlier, passed)
	n.hub.SetChecks(tip, githubtest.Check{Name: "test"})
	n.Advance(time.Minute)
	over := n.shift()
	n.hurry("both merges", func() bool { return len(n.Events("task.done")) == 2 })
	n.looked(tip)
	n.hub.SetChecks(tip, failed)
	n.hurry("the failure", func() bool { return len(n.Events("ci.failed")) > 0 || over() })
	n.count("tasks", len(n.Events(task.TaskAdded)), 3)
}
