package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
)

func (c *codex) Result(exit proc.Exit, stderr string) Result {
	_ = c.flush() // add takes every line
	c.rollout.follow(c.thread)
	resumed := c.req.resumes()
	completed := c.end != nil && c.end.Type == "turn.completed"
	r := Result{Text: c.text, Usage: c.usage(completed, resumed), Window: c.rollout.window}
	switch {
	case c.overBudget && !completed:
		r.OverBudget = true
		r.fail(task.OutTimeout, fmt.Sprintf("the run used up its allowance of $%.4g", c.req.BudgetUSD))
	case exit.TimedOut && c.retrying != "" && r.Turns == 0: // the task had no chance, and is not to blame
		r.fail(task.OutLimited, "the client was still retrying when the run timed out: "+c.retrying)
	case exit.TimedOut || exit.Stopped && !c.overBudget:
		r.failByExit(client, exit, stderr)
	case c.end == nil:
		r.failBySilence(exit, stderr, c.thread != "", resumed, "Codex")
	case !completed:
		c.judgeError(&r, resumed)
	case !exit.OK() && !c.overBudget:
		r.failByExit(client, exit, stderr)
	case c.req.Schema == "":
	case json.Valid([]byte(c.text)):
		r.Structured = json.RawMessage(c.text)
	default:
		r.fail(task.OutFailed, noAnswer)
	}
	if r.Failure == task.OutLimited && r.Window != nil && r.Window.Used >= 1 {
		r.ResetsAt = r.Window.ResetsAt
	}
	if r.Started = c.req.Session != "" && (c.thread != "" || resumed) && !r.Unresumable; r.Started {
		r.Session = c.thread
	}
	return r
}

// usage has a cost only if the owner gave a price and the tokens are known. A response that was
// cut off is not among them.
func (c *codex) usage(completed, resumed bool) task.Usage {
	u, known := c.rollout.Usage, c.rollout.read
	if completed && !resumed {
		u.Tokens, known = c.end.Usage.since(codexTokens{}), true
	}
	if price := c.req.Role.Price; price != nil && known && (!completed || u.Tokens != task.Tokens{}) {
		u.CostUSD = new(price.Of(u.Tokens))
	}
	return u
}

// judgeError goes by the rollout's kind for the error. The message counts only where that is
// missing or says too little.
func (c *codex) judgeError(r *Result, resumed bool) {
	message, f := c.end.Error.Message, c.rollout.fault
	for _, lead := range []string{"unexpected status ", "last status: "} {
		if _, rest, ok := strings.Cut(message, lead); ok && f.status == 0 {
			_, _ = fmt.Sscanf(rest, "%3d", &f.status) // no number, no status
		}
	}
	switch f.kind {
	case "context_window_exceeded":
		r.Unresumable = true
		r.fail(task.OutFailed, explain(tooLong, message))
		return
	case "unauthorized":
		f.status = 401
	case "usage_limit_exceeded", "rate_limit_exceeded":
		f.status = 429
		if strings.HasPrefix(message, "Quota exceeded") {
			f.status = 402
		}
	case "internal_server_error", "server_overloaded", "http_connection_failed", "response_stream_connection_failed",
		"response_stream_disconnected", "response_too_many_failed_attempts":
		f.status = cmp.Or(f.status, unavailable)
	default:
		if strings.HasPrefix(message, "stream disconnected") {
			f.status = unavailable
		}
	}
	r.failByAPI(f.kind, f.status, message, codexLoginHint(c.req.ConfigDir))
	// A history that the provider rejects now would be rejected on every later resume.
	r.Unresumable = r.Failure == task.OutFailed && resumed && r.Turns == 0 && f.kind != "model_not_found"
}
