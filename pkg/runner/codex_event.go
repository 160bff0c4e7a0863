package runner

import (
	"cmp"
	"strings"

	"nightcrew/pkg/task"
)

// A codexEvent is one line of `codex exec --json`, with the fields that matter here.
type codexEvent struct {
	Type    string
	Thread  string `json:"thread_id"`
	Message string
	Error   struct{ Message string }
	// Usage counts the whole conversation, earlier invocations included.
	Usage codexTokens
	Item  struct {
		Type, Text, Message, Status, Command, Query, Server, Tool string
		Output                                                    string `json:"aggregated_output"`
		Changes                                                   []struct{ Path, Kind string }
		Error                                                     struct{ Message string }
	}
}

// In codexTokens, Input includes what was read from the cache and written to it.
type codexTokens struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// since is what was used after an earlier total, and never negative.
func (t codexTokens) since(earlier codexTokens) task.Tokens {
	read, written := max(0, t.CacheRead-earlier.CacheRead), max(0, t.CacheWrite-earlier.CacheWrite)
	return task.Tokens{
		Input: max(0, t.Input-earlier.Input-read-written), Output: max(0, t.Output-earlier.Output), CacheRead: read, CacheWrite: written,
	}
}

func parseCodexEvent(line []byte) (e codexEvent, ok bool) {
	if !decodeLoosely(line, &e) {
		return e, false
	}
	family, _, dotted := strings.Cut(e.Type, ".")
	return e, e.Type == "error" && e.Message != "" || dotted && (family == "thread" || family == "turn" || family == "item")
}

func (c *codex) add(e codexEvent) {
	switch {
	case e.Type == "thread.started":
		c.thread = e.Thread
	case e.Type == "turn.completed" || e.Type == "turn.failed":
		c.end = &e
	case e.Type == "error":
		c.retrying = e.Message
	case e.Item.Type == "agent_message":
		c.text, c.retrying = e.Item.Text, ""
	case e.Item.Type != "" && e.Item.Type != "error":
		c.retrying = ""
		c.meter()
	}
}

// meter ends a run that goes on working past its budget. The client's own limit would not count
// cached input, which is most of what a long run pays for.
func (c *codex) meter() {
	if c.req.BudgetUSD == 0 || c.req.Stop == nil || c.overBudget {
		return
	}
	c.rollout.follow(c.thread)
	if c.overBudget = c.req.Role.Metered().Of(c.rollout.Tokens) >= c.req.BudgetUSD; c.overBudget {
		c.req.Stop()
	}
}

func (e codexEvent) describe() (text string) {
	switch item := e.Item; {
	case e.Type == "thread.started":
		return note("codex, conversation %s", e.Thread)
	case e.Type == "turn.completed":
		t := e.Usage.since(codexTokens{})
		return note("finished; the conversation has used %d tokens in, %d cached, %d out", t.Input+t.CacheWrite, t.CacheRead, t.Output)
	case e.Type == "turn.failed":
		return note("failed: %s", e.Error.Message)
	case e.Type == "error" || item.Type == "error":
		return note("%s", cmp.Or(e.Message, item.Message))
	case e.Type == "item.started" && item.Command != "":
		return toolCall(item.Command)
	case e.Type == "item.started" && item.Tool != "":
		return toolCall(item.Server + " " + item.Tool)
	case e.Type != "item.completed":
	case item.Type == "agent_message":
		return strings.TrimSpace(item.Text) + "\n"
	case item.Type == "web_search":
		return toolCall("search " + item.Query)
	default:
		for _, change := range item.Changes {
			text += toolCall(change.Kind + " " + change.Path)
		}
		if item.Status == "failed" {
			return text + excerpt("  ! ", cmp.Or(item.Output, item.Error.Message, "failed"))
		}
		return text + excerpt("    ", item.Output)
	}
	return ""
}
