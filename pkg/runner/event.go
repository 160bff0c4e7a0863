package runner

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/task"
)

// An event is one line of Claude Code's stream-json output, with the fields that matter here.
type event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`

	// system
	Model       string `json:"model"`
	ToolName    string `json:"tool_name"`
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	RetryStatus int    `json:"error_status"`
	Notice      string `json:"content"`

	// assistant and user. Error is the kind of API error, here and in a retry.
	Message message `json:"message"`
	Error   string  `json:"error"`

	// rate_limit_event
	Limit limitReport `json:"rate_limit_info"`

	// result
	IsError    bool            `json:"is_error"`
	Reason     string          `json:"terminal_reason"`
	Turns      int             `json:"num_turns"`
	Status     int             `json:"api_error_status"`
	Text       string          `json:"result"`
	Errors     []string        `json:"errors"`
	Structured json.RawMessage `json:"structured_output"`
	Denials    []struct {
		ToolName string `json:"tool_name"`
	} `json:"permission_denials"`
	// Total counts the whole conversation, earlier invocations included.
	Total     modelUsage `json:"modelUsage"`
	Increment modelUsage `json:"model_usage_since_last_result"`
}

// decodeLoosely reads an object, and tolerates fields whose type differs from one event to another.
func decodeLoosely(line []byte, into any) bool {
	if len(line) == 0 || line[0] != '{' {
		return false
	}
	err := json.Unmarshal(line, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// parseEvent tolerates unknown events.
func parseEvent(line []byte) (e event, ok bool) {
	if !decodeLoosely(line, &e) {
		return e, false
	}
	known := slices.Contains([]string{"system", "assistant", "user", "rate_limit_event", "result"}, e.Type)
	return e, known || e.Type != "" && e.Session != ""
}

// complaint is what a failed result says for itself.
func (e event) complaint() string {
	return strings.TrimSpace(e.Text + " " + strings.Join(e.Errors, "; "))
}

// interrupted reports the result that the client gives on INT.
func (e event) interrupted() bool { return strings.HasPrefix(e.Reason, "aborted") }

type message struct {
	ID      string  `json:"id"`
	Model   string  `json:"model"`
	Content []block `json:"content"`
	Usage   struct {
		Input      int64 `json:"input_tokens"`
		Output     int64 `json:"output_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
	} `json:"usage"`
}

// synthetic reports a message that the client made up, such as its account of an API error.
func (m message) synthetic() bool { return m.Model == "<synthetic>" }

type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

type modelUsage map[string]struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	CostUSD    float64 `json:"costUSD"`
}

func (m modelUsage) sum() (tokens task.Tokens, costUSD float64) {
	for _, u := range m {
		tokens = tokens.Plus(task.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite})
		costUSD += u.CostUSD
	}
	return tokens, costUSD
}

type limitReport struct {
	Status string `json:"status"`
	windowReport
	Windows map[string]windowReport `json:"unifiedWindows"`
}

type windowReport struct {
	Used     *float64 `json:"utilization"`
	ResetsAt int64    `json:"resetsAt"`
}

func (w windowReport) reset() time.Time {
	if w.ResetsAt <= 0 {
		return time.Time{}
	}
	return time.Unix(w.ResetsAt, 0)
}

func (l limitReport) rejected() bool { return l.Status == "rejected" }

func (l limitReport) fullest() *task.Window {
	return fullest(append(slices.Collect(maps.Values(l.Windows)), l.windowReport))
}

// fullest prefers, of two windows equally full, the one that lasts longer.
func fullest(windows []windowReport) (top *task.Window) {
	for _, w := range windows {
		if w.Used != nil && (top == nil || *w.Used > top.Used || *w.Used == top.Used && w.reset().After(top.ResetsAt)) {
			top = &task.Window{Used: *w.Used, ResetsAt: w.reset()}
		}
	}
	return top
}
