package runner

import (
	"cmp"
	"slices"
	"time"

	"nightcrew/pkg/task"
)

// maxNames bounds each list in a tally. Subagents interleave their messages, but never this many.
const maxNames = 64

// A tally is all that is remembered of a stream of events. Its size does not grow with the stream.
type tally struct {
	resumed bool

	began bool // the client got as far as opening a conversation
	// result is the last result, unless the model spoke again after it.
	result   *event
	retry    *event
	apiError string
	resetsAt time.Time
	window   *task.Window

	text           string
	turns          int
	recent         []string // message ids
	calls, denials int
	denied         []string

	// billed and costUSD are what results have accounted for; streamed is what came after the last.
	billed, streamed task.Tokens
	costUSD          float64
	unpriced         bool
}

func (t *tally) add(e event) {
	switch {
	case e.Subtype == "init":
		t.began = true
	case e.Subtype == "api_retry":
		t.retry = new(e)
	case e.Subtype == "permission_denied":
		t.deny(e.ToolName)
	case e.Type == "rate_limit_event":
		t.window, t.resetsAt = cmp.Or(e.Limit.fullest(), t.window), time.Time{}
		if e.Limit.rejected() {
			t.resetsAt = e.Limit.reset()
		}
	case e.Type == "assistant":
		t.apiError = e.Error
		if !e.Message.synthetic() {
			t.addReply(e.Message)
		}
	case e.Type == "result":
		t.addResult(e)
	}
}

func (t *tally) addReply(m message) {
	t.result = nil
	for _, b := range m.Content {
		switch b.Type {
		case "text":
			t.text = b.Text
		case "tool_use":
			t.calls++
		}
	}
	if slices.Contains(t.recent, m.ID) { // each block is an event, and repeats its message's usage
		return
	}
	t.recent = append(t.recent[max(0, len(t.recent)-maxNames):], m.ID)
	t.turns++
	t.streamed = t.streamed.Plus(task.Tokens(m.Usage))
}

func (t *tally) addResult(e event) {
	t.result = &e
	t.denials += len(e.Denials)
	for _, d := range e.Denials {
		t.deny(d.ToolName)
	}
	tokens, costUSD := e.Total.sum()
	switch {
	case e.Increment != nil:
		tokens, costUSD = e.Increment.sum()
		tokens, costUSD = tokens.Plus(t.billed), costUSD+t.costUSD
	case t.turns == 0:
		return
	case t.resumed || e.Total == nil: // this invocation's share cannot be told
		t.unpriced = true
		return
	}
	t.billed, t.costUSD, t.streamed = tokens, costUSD, task.Tokens{}
}

func (t *tally) deny(tool string) {
	if tool != "" && len(t.denied) < maxNames && !slices.Contains(t.denied, tool) {
		t.denied = append(t.denied, tool)
	}
}

// usage has a cost only where a result accounts for everything. Without one, the output tokens
// are too few: the stream has only each message's opening count.
func (t *tally) usage() task.Usage {
	u := task.Usage{Tokens: t.billed.Plus(t.streamed), Turns: t.turns}
	if t.result == nil || t.unpriced {
		return u
	}
	if unanswered := t.result.interrupted() && t.costUSD == 0; !unanswered {
		u.CostUSD = new(t.costUSD)
	}
	return u
}
