//go:build real

package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/report"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

func paused(t *testing.T, c *crewtest.Crew) *report.Pause {
	var s report.Status
	if err := json.Unmarshal([]byte(c.Do("crew", "status", "--json")), &s); err != nil {
		t.Fatal(err)
	}
	return s.Paused
}

// halves does half of the work and then hangs; given a later brief, it finishes.
func halves(r standin.Request) standin.Reply {
	if !strings.Contains(r.Brief, "Earlier runs") {
		return standin.Steps(r, standin.Bash("echo first >src/work; sleep 600"))
	}
	return standin.Steps(r, standin.Bash("echo second >>src/work && crew-board done"))
}

func TestTimedOutRunResumes(t *testing.T) {
	c, api := withClient(t, apiKey, halves)
	c.Project("true", "")
	c.Charter("builder", `owns = ["**"]`, `model = "opus"`, `timeout = "8s"`)
	c.Do("crew-board", "add", "two halves", "--role", "builder")
	c.Do("crew", "run")

	expect(t, "the runs", outcomes(c, 1), []task.Outcome{"timeout", "done", "landed"})
	expect(t, "the files", read(t, c.Repo, "src", "work"), "first\nsecond\n")
	expect(t, "attempts", c.Task(1).Attempts, 0)
	last := api.Requests()[len(api.Requests())-1]
	expect(t, "the conversation goes on", last.First != last.Brief && strings.Contains(last.Body, "echo first"), true)
	expectCost(t, c, replyCost*float64(len(api.Requests())))
}

func TestLostConversationStartsAfreshOnce(t *testing.T) {
	c, api := withClient(t, apiKey, halves)
	c.Project("true", "")
	c.Do("crew-board", "add", "two halves", "--role", "builder")
	c.Do("dispatch")
	c.Await("the first half", func() bool { _, err := os.Stat(c.Home.WorkDir(1) + "/src/work"); return err == nil })
	c.Do("crew", "stop")
	if err := os.RemoveAll(filepath.Join(c.Home.ClaudeDir(), "roles")); err != nil {
		t.Fatal(err)
	}
	c.Do("crew", "resume")
	c.Do("crew", "run")

	expect(t, "the runs", outcomes(c, 1), []task.Outcome{"stopped", "done", "landed"})
	expect(t, "restarts", len(c.Events("run.restarted")), 1)
	last := api.Requests()[len(api.Requests())-1]
	expect(t, "a new conversation has the whole brief", last.First == last.Brief && strings.HasPrefix(last.Brief, "# Task 1: two halves"), true)
}

func TestUsageLimitPausesTheTeam(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour).Truncate(time.Second)
	var lifted atomic.Bool
	c, _ := withClient(t, subscription, func(r standin.Request) standin.Reply {
		if !lifted.Load() {
			return standin.Limit(reset)
		}
		return standin.Steps(r, standin.Bash("crew-board done"))
	}, "slots = 2")
	for _, role := range []string{"builder", "scout", "pixel"} {
		c.Do("crew-board", "add", "work", "--role", role)
	}
	c.Do("crew", "run", "--no-wait")
	if p := paused(t, c); p == nil || !p.Until.Equal(reset) {
		t.Fatalf("paused is %+v, want until %v", p, reset)
	}
	expect(t, "runs before the reset", len(c.Events("run.started")), 2)

	lifted.Store(true)
	shift := c.Command("crew", "run")
	if err := shift.Start(); err != nil {
		t.Fatal(err)
	}
	c.Advance(3 * time.Hour)
	if err := shift.Wait(); err != nil {
		t.Fatal(err)
	}
	for id := range int64(3) {
		expect(t, "status and attempts", []any{c.Task(id + 1).Status, c.Task(id + 1).Attempts}, []any{task.Done, 0})
	}
	expect(t, "mail: one at the start, one at the end", len(c.Events("mail.sent")), 2)
}

func TestSubscriptionKeepsAReserve(t *testing.T) {
	reset := time.Now().Add(time.Hour)
	var percent atomic.Int64
	c, _ := withClient(t, subscription, func(r standin.Request) standin.Reply {
		return standin.Steps(r, standin.Bash("crew-board done")).WithWindow(float64(percent.Load())/100, reset)
	})
	percent.Store(85)
	c.Do("crew-board", "add", "first", "--role", "builder")
	c.Do("crew", "run")
	c.Do("crew-board", "add", "second", "--role", "builder")
	c.Do("crew-board", "add", "third", "--role", "builder")
	expect(t, "near the reserve, runs that start at once", strings.Count(c.Do("dispatch", "--explain"), `"starts":true`), 1)

	percent.Store(92)
	c.Do("crew", "run", "--no-wait")
	expect(t, "at the reserve", []any{c.Task(2).Status, c.Task(3).Status, paused(t, c) != nil}, []any{task.Done, task.Open, true})

	percent.Store(1)
	c.Advance(61 * time.Minute)
	c.Do("crew", "run", "--no-wait")
	expect(t, "in the next window", c.Task(3).Status, task.Done)
}

func TestRunCapStopsTheClient(t *testing.T) {
	c, api := withClient(t, subscription, func(standin.Request) standin.Reply { return standin.Bash("true") },
		"attempts = 1", `planner = ""`, "[budget]", "run = 0.02")
	c.Do("crew-board", "add", "never ends", "--role", "builder")
	c.Do("crew", "run")
	expect(t, "requests", len(api.Requests()), 3)
	expect(t, "the task", c.Task(1).Status, task.Blocked)
	expectCost(t, c, 3*replyCost)
}

func TestWritesOutsideTheCheckoutFail(t *testing.T) {
	var c *crewtest.Crew
	var api *standin.Server
	c, api = withClient(t, apiKey, func(r standin.Request) standin.Reply {
		return standin.Steps(r,
			standin.Bash("echo x >"+c.Repo+"/by-bash"), standin.Write(c.Repo+"/by-write", "x"), standin.Bash("cat "+c.Home.SecretsFile()),
			standin.Write(c.Home.WorkDir(1)+"/inside", "x"), standin.Bash("crew-board done"))
	})
	c.Project("true", "")
	c.Do("crew-board", "add", "stray", "--role", "builder")
	c.Do("crew", "run")
	var failed []bool
	for _, r := range api.Requests()[1:] {
		failed = append(failed, r.Failed)
	}
	expect(t, "which calls failed", failed, []bool{true, true, true, false, false})
	expect(t, "the owner's checkout", c.Git("status", "--porcelain")+c.Git("ls-files"), "inside\nsrc/start")
}
