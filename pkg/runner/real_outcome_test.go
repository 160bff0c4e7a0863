//go:build real

package runner_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// perReply is the list price of standin.Usual on Opus.
const perReply = 0.0068

// killOnceStored waits, because the client stores its conversation a moment late.
const killOnceStored = `until grep -rqs '"tool_use".*killOnceStored' "$CLAUDE_CONFIG_DIR/projects"; do sleep 0.02; done; kill -KILL $PPID`

// resume goes on with a new charter, and checks that only the new reply is charged.
func (r *rig) resume() {
	r.t.Helper()
	first := r.Brief
	r.Resume, r.Charter, r.Brief = true, "You mend.", "Go on."
	result, got := r.succeed()
	if strings.TrimSpace(got.First) != first || got.Brief != r.Brief || got.Step != 0 {
		r.t.Errorf("resumed %q with %q, at step %d", got.First, got.Brief, got.Step)
	}
	has(r.t, got.System, "You mend.")
	lacks(r.t, got.System, "You build.")
	costs(r.t, result, perReply)
	if result.Tokens != standin.Usual || result.Turns != 1 || !result.Started {
		r.t.Errorf("got %+v", result)
	}
}

func TestRealResume(t *testing.T) {
	for name, c := range map[string]struct {
		second  standin.Reply
		budget  float64
		failure task.Outcome
		cost    float64
	}{
		"after a clean end": {second: standin.Say("Built."), cost: 2 * perReply},
		"after a kill":      {second: standin.Bash(killOnceStored), failure: task.OutFailed, cost: unknown},
		"after a stop":      {second: standin.Stall(), failure: task.OutStopped, cost: perReply},
		"after the budget":  {second: standin.Bash("true"), budget: 0.01, failure: task.OutTimeout, cost: 2 * perReply},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			r := newRig(t, func(q standin.Request) standin.Reply {
				if q.Brief == "Go on." {
					return standin.Say("Mended.")
				}
				reply := standin.Steps(q, standin.Reply{Text: "First:", Tool: "Bash", Input: standin.Bash("true").Input}, c.second)
				if reply.Stall {
					stop()
				}
				return reply
			})
			r.BudgetUSD = c.budget
			result := r.runUntil(ctx)
			if result.Failure != c.failure || !result.Started || result.OverBudget != (c.budget > 0) || result.Tokens.Input == 0 {
				t.Fatalf("got %+v", result)
			}
			costs(t, result, c.cost)
			r.resume()
		})
	}
}

func TestRealUnknownConversation(t *testing.T) {
	r := newRig(t, steps())
	r.Resume = true
	if result := r.run(); !result.Unresumable || result.Started {
		t.Errorf("got %+v", result)
	}
}

func TestRealUsageLimit(t *testing.T) {
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	r := newRig(t, func(q standin.Request) standin.Reply {
		if q.Brief == "Go on." {
			return standin.Say("Mended.")
		}
		return standin.Limit(reset)
	})
	r.Secrets["CLAUDE_CODE_OAUTH_TOKEN"] = "made-up-token"
	result := r.run()
	if result.Failure != task.OutLimited || !result.ResetsAt.Equal(reset) || !result.Started {
		t.Errorf("got %+v", result)
	}
	if got := r.api.Requests()[0].Credential; got != "made-up-token" {
		t.Errorf("%q outranked the subscription", got)
	}
	costs(t, result, 0)
	r.resume()
}

func TestRealWindow(t *testing.T) {
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	r := newRig(t, steps(standin.Say("Built.").WithWindow(0.42, reset)))
	r.Secrets = home.Secrets{"CLAUDE_CODE_OAUTH_TOKEN": "made-up-token"}
	if result, _ := r.succeed(); result.Window == nil || *result.Window != (task.Window{Used: 0.42, ResetsAt: reset}) {
		t.Errorf("got %+v", result.Window)
	}
}

func TestRealProviderErrors(t *testing.T) {
	for status, want := range map[int]task.Outcome{400: task.OutFailed, 401: task.OutAuth, 500: task.OutLimited} {
		r := newRig(t, steps(standin.Fail(status, "scripted trouble")))
		r.Claude.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
		result := r.run()
		if result.Failure != want {
			t.Errorf("status %d gave %+v", status, result)
		}
		costs(t, result, 0)
	}
}
