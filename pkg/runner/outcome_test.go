package runner_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/task"
)

func capture(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name + ".jsonl")
	must(t, err)
	return string(data)
}

// judge feeds the output in pieces that end nowhere in particular, as a pipe would.
func judge(t *testing.T, req runner.Request, output string, exit proc.Exit, stderr string) runner.Result {
	client := runner.New(req)
	for piece := range slices.Chunk([]byte(output), 997) {
		_, err := client.Write(piece)
		must(t, err)
	}
	return client.Result(exit, stderr)
}

var (
	clean    = proc.Exit{}
	failed   = proc.Exit{Code: 1}
	timedOut = proc.Exit{TimedOut: true}
)

func TestRecordedOutcomes(t *testing.T) {
	for _, c := range []struct {
		capture string
		exit    proc.Exit
		want    task.Outcome
		cause   string
		cost    float64
	}{
		{"session_resume", clean, "", "", 0.0068},
		{"background_task_short", clean, "", "", 0.0204},
		{"session_resume", failed, task.OutFailed, "status 1", 0.0068},
		{"slash", clean, task.OutFailed, "without calling the model", 0},
		// The next nine say subtype "success", with is_error.
		{"err_no_credentials", failed, task.OutAuth, "crew login", 0},
		{"err_401_oauth", clean, task.OutAuth, "token has expired", 0},
		{"err_credit_low", failed, task.OutAuth, "no credit", 0},
		{"err_429_usage_limit_oauth", failed, task.OutLimited, "limit", 0},
		{"err_529", failed, task.OutLimited, "529", 0},
		{"err_conn_refused", failed, task.OutLimited, "Connection refused", 0},
		{"err_unknown_model", failed, task.OutFailed, "agent.toml", 0},
		{"err_prompt_too_long", failed, task.OutFailed, "too long", 0},
		{"refusal", failed, task.OutFailed, "safeguards", 0.0136},
		{"err_budget", failed, task.OutTimeout, "maximum budget", 0.0136},
		{"err_max_turns", failed, task.OutTimeout, "turns", 0.0136},
		{"err_stall_headers", timedOut, task.OutLimited, "not answering", unknown},
		{"signal_INT", timedOut, task.OutTimeout, "timed out", 0.0136},
		{"signal_INT", proc.Exit{Stopped: true}, task.OutStopped, "was stopped", 0.0136},
		{"signal_INT", clean, task.OutStopped, "interrupted", 0.0136},
		{"signal_KILL", proc.Exit{Code: 137}, task.OutFailed, "status 137", unknown},
	} {
		t.Run(c.capture, func(t *testing.T) {
			r := judge(t, request(t), capture(t, c.capture), c.exit, "")
			tooLong, spent := c.capture == "err_prompt_too_long", c.want == task.OutTimeout && !c.exit.TimedOut
			if r.Failure != c.want || r.Unresumable != tooLong || r.Started == tooLong || r.OverBudget != spent {
				t.Errorf("got %+v", r)
			}
			has(t, r.Cause, c.cause)
			costs(t, r, c.cost)
		})
	}
}

func TestNoOutputIsNeverSuccess(t *testing.T) {
	for _, c := range []struct {
		exit          proc.Exit
		stderr, cause string
		want          task.Outcome
		cost          float64
	}{
		{clean, "", "no result", task.OutFailed, unknown},
		{timedOut, "", "timed out", task.OutTimeout, unknown},
		{failed, "warning\nError: bad schema\n", "status 1: Error: bad schema", task.OutFailed, 0},
		{failed, "error: unknown option '--autocompact'", "update Claude Code", task.OutAuth, 0},
		{proc.Exit{Code: 127}, "env: node: No such file", "node", task.OutAuth, 0},
	} {
		r := judge(t, request(t), "", c.exit, c.stderr)
		if r.Failure != c.want || r.Started {
			t.Errorf("%v: got %+v", c.exit, r)
		}
		has(t, r.Cause, c.cause)
		costs(t, r, c.cost)
	}
}

func TestDenials(t *testing.T) {
	output := capture(t, "perm_all_denied_exit0")
	r := judge(t, request(t), output, clean, "")
	if r.Failure != "" || !slices.Equal(r.Denied, []string{"Bash", "Write"}) {
		t.Errorf("with one call allowed: %+v", r)
	}
	const allowedCall = "toolu_8885e5_1"
	lines := slices.DeleteFunc(strings.SplitAfter(output, "\n"), func(l string) bool { return strings.Contains(l, allowedCall) })
	if r = judge(t, request(t), strings.Join(lines, ""), clean, ""); r.Failure != task.OutFailed {
		t.Errorf("with every call denied: %+v", r)
	}
	has(t, r.Cause, "denied", "Bash, Write")
}

func TestResumeCountsOnlyItself(t *testing.T) {
	req := request(t)
	req.Resume = true
	output := capture(t, "session_resume")
	r := judge(t, req, output, clean, "")
	if r.Tokens != (task.Tokens{Input: 100, Output: 50, CacheRead: 2000, CacheWrite: 1000}) || r.Turns != 1 || r.Text != "ok" {
		t.Errorf("got %+v", r)
	}
	totalOnly := strings.ReplaceAll(output, "model_usage_since_last_result", "other")
	costs(t, judge(t, req, totalOnly, clean, ""), unknown)
	costs(t, judge(t, request(t), totalOnly, clean, ""), 0.0136)

	if r = judge(t, req, capture(t, "err_resume_unknown"), failed, ""); !r.Unresumable || r.Started || r.Failure != task.OutFailed {
		t.Errorf("with no such conversation: %+v", r)
	}
	if r = judge(t, req, capture(t, "err_credit_low"), failed, ""); r.Unresumable || !r.Started {
		t.Errorf("with no credit: %+v", r)
	}
}

func TestKilledRunCountsEachMessageOnce(t *testing.T) {
	output := capture(t, "signal_KILL")
	r := judge(t, request(t), output+output+`{"type":"assis`, timedOut, "")
	if r.Tokens != (task.Tokens{Input: 200, Output: 2, CacheRead: 4000, CacheWrite: 2000}) || r.Turns != 2 {
		t.Errorf("got %+v", r)
	}
	costs(t, judge(t, request(t), capture(t, "session_resume")+output, timedOut, ""), unknown)
}

func TestSubscriptionReports(t *testing.T) {
	r := judge(t, request(t), capture(t, "err_429_usage_limit_oauth"), failed, "")
	if !r.ResetsAt.Equal(time.Unix(1798879624, 0)) || r.Window.Used != 1 {
		t.Errorf("at the limit: %+v", r)
	}
	r = judge(t, request(t), capture(t, "err_429_plain_oauth"), failed, "")
	if r.Failure != task.OutLimited || !r.ResetsAt.IsZero() || r.Window != nil {
		t.Errorf("on a plain 429: %+v", r)
	}
	r = judge(t, request(t), capture(t, "rate_limit_warning_oauth"), clean, "")
	if r.Failure != "" || !r.ResetsAt.IsZero() || *r.Window != (task.Window{Used: 0.92, ResetsAt: time.Unix(1798879628, 0)}) {
		t.Errorf("near the limit: %+v", r)
	}
}

func TestStructuredAnswer(t *testing.T) {
	req := request(t)
	req.Schema = "{}"
	if r := judge(t, req, capture(t, "json_schema_ok"), clean, ""); r.Failure != "" || string(r.Structured) != `{"agent":"builder","task":42}` {
		t.Errorf("got %+v", r)
	}
	if r := judge(t, req, capture(t, "json_schema_ignored"), clean, ""); r.Failure != task.OutFailed {
		t.Errorf("without an answer: %+v", r)
	}
}
