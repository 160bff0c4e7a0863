package runner

import (
	"cmp"
	"strings"

	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
)

const (
	client   = "the model client"
	tooLong  = "the conversation is too long to go on"
	noAnswer = "the model did not give the structured answer that was asked for"
)

// unavailable is the HTTP status that stands for no answer at all.
const unavailable = 503

func (c *claude) Result(exit proc.Exit, stderr string) Result {
	_ = c.flush() // a tally takes every line
	r := Result{Text: c.text, Denied: c.denied, Usage: c.usage(), Window: c.window}
	switch {
	case exit.TimedOut && c.turns == 0 && c.retry != nil: // the task had no chance, and is not to blame
		r.failByAPI(c.retry.Error, cmp.Or(c.retry.RetryStatus, unavailable), "the client was still retrying when the run timed out", loginHint)
	case exit.TimedOut || exit.Stopped:
		r.failByExit(client, exit, stderr)
	case c.result == nil:
		r.failBySilence(exit, stderr, c.began || c.turns > 0, c.resumed, "Claude Code")
	case c.result.IsError:
		c.judgeError(&r, *c.result)
	case !exit.OK():
		r.failByExit(client, exit, stderr)
	default:
		c.judgeSuccess(&r, *c.result)
	}
	if r.Failure == task.OutLimited {
		r.ResetsAt = c.resetsAt
	}
	r.Started = c.req.Session != "" && (c.began || c.resumed) && !r.Unresumable
	return r
}

// failBySilence judges a client that ended by itself, or by a stranger's signal, with no result.
func (r *Result) failBySilence(exit proc.Exit, stderr string, began, resumed bool, product string) {
	if exit.OK() {
		r.fail(task.OutFailed, explain(client+" exited with status 0 and no result", lastLine(stderr)))
		return
	}
	r.failByExit(client, exit, stderr)
	if began || exit.Code >= 128 {
		return
	}
	r.CostUSD = new(0.0) // it refused to start
	// 126 and 127 are a missing interpreter or library, and an unknown option is an old client. No task mends those.
	if exit.Code >= 126 || strings.Contains(stderr, "unknown option") || strings.Contains(stderr, "unexpected argument") {
		r.fail(task.OutAuth, r.Cause+"; reinstall or update "+product)
	} else {
		r.Unresumable = resumed
	}
}

func (c *claude) judgeError(r *Result, e event) {
	switch {
	case e.Subtype == "error_max_budget_usd" || e.Subtype == "error_max_turns":
		r.OverBudget = true
		r.fail(task.OutTimeout, explain("the run used up its allowance", e.complaint()))
	case e.Reason == "prompt_too_long":
		r.Unresumable = true
		r.fail(task.OutFailed, explain(tooLong, e.complaint()))
	case e.interrupted():
		r.fail(task.OutStopped, client+" was interrupted from outside")
	case c.resumed && !c.began:
		r.Unresumable = true
		r.fail(task.OutFailed, explain("the conversation could not be resumed", e.complaint()))
	default:
		r.failByAPI(c.apiError, e.Status, cmp.Or(e.complaint(), e.Subtype), loginHint)
		// A history that the provider rejects now would be rejected on every later resume.
		r.Unresumable = r.Failure == task.OutFailed && c.resumed && c.turns == 0 && e.Status == 400
	}
}

// failByAPI sorts an error by the client's kind for it and its HTTP status, if it has one.
func (r *Result) failByAPI(kind string, status int, detail, loginHint string) {
	switch {
	case kind == "billing_error" || status == 402:
		r.fail(task.OutAuth, "the account has no credit; add some, or "+loginHint+" ("+detail+")")
	case kind == "authentication_failed" || status == 401 || status == 403:
		r.fail(task.OutAuth, "the login is missing or was refused; "+loginHint+" ("+detail+")")
	case kind == "rate_limit" || status == 429:
		r.fail(task.OutLimited, explain("the provider's limit was reached", detail))
	case kind == "server_error" || status >= 500:
		r.fail(task.OutLimited, explain("the provider is not answering", detail))
	case kind == "model_not_found":
		r.fail(task.OutFailed, "the model is unknown; correct it in the role's agent.toml ("+detail+")")
	default:
		r.fail(task.OutFailed, explain(client+" failed", detail))
	}
}

// judgeSuccess looks behind a result that claims success.
func (c *claude) judgeSuccess(r *Result, e event) {
	r.Text = e.Text
	if string(e.Structured) != "null" {
		r.Structured = e.Structured
	}
	switch {
	case c.req.Schema != "" && r.Structured == nil:
		r.fail(task.OutFailed, noAnswer)
	case c.turns == 0 && e.Turns == 0:
		r.fail(task.OutFailed, explain(client+" ended without calling the model", e.Text))
	case c.denials > 0 && c.denials >= c.calls:
		r.fail(task.OutFailed, "every tool call was denied ("+strings.Join(c.denied, ", ")+"); see tools in the role's agent.toml")
	}
}
