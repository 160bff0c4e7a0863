package standin

import (
	"maps"
	"net/http"
	"strconv"
	"time"

	"nightcrew/pkg/task"
)

// A Reply is the model's next turn, or the provider's refusal. The functions below make each kind.
type Reply struct {
	// Text is what the model says, before its tool call if it makes one; or an error's message.
	Text string
	Tool string
	// Input is marshalled as the tool's arguments.
	Input any
	// Tokens is what the reply is billed as. Zero means Usual.
	Tokens task.Tokens
	// Status, when set, makes the reply an HTTP error.
	Status int
	// Code is the error's code in the Responses API, where the status does not tell it.
	Code   string
	Header http.Header
	Stall  bool
}

// Usual is what a reply is billed as, unless it says otherwise.
var Usual = task.Tokens{Input: 100, Output: 50, CacheRead: 2000, CacheWrite: 1000}

// Say ends the turn with a text.
func Say(text string) Reply { return Reply{Text: text} }

// Use calls a tool.
func Use(tool string, input any) Reply { return Reply{Tool: tool, Input: input} }

// Bash runs a shell command.
func Bash(command string) Reply { return Use("Bash", map[string]string{"command": command}) }

// Write writes a file through the Write tool.
func Write(path, text string) Reply {
	return Use("Write", map[string]string{"file_path": path, "content": text})
}

// Answer gives the answer that a JSON schema asked for.
func Answer(value any) Reply { return Use("StructuredOutput", value) }

// Fail is an HTTP error, with the API's type for that status.
func Fail(status int, message string) Reply { return Reply{Status: status, Text: message} }

// Stall sends nothing until the client goes away or the test ends.
func Stall() Reply { return Reply{Stall: true} }

// Limit is a subscription's exhausted five-hour window. The client believes this and WithWindow
// only when it is logged in by CLAUDE_CODE_OAUTH_TOKEN.
func Limit(until time.Time) Reply {
	r := Fail(http.StatusTooManyRequests, "usage limit reached").WithWindow(1, until)
	for _, name := range []string{"status", "5h-status", "overage-status"} {
		r.Header.Set(limitHeader+name, "rejected")
	}
	return r
}

const limitHeader = "anthropic-ratelimit-unified-"

// WithWindow adds a report that the share used, from 0 to 1, of the five-hour window is gone.
func (r Reply) WithWindow(used float64, resetsAt time.Time) Reply {
	reset := strconv.FormatInt(resetsAt.Unix(), 10)
	header := http.Header{}
	maps.Copy(header, r.Header)
	for name, value := range map[string]string{
		"status": "allowed", "reset": reset, "representative-claim": "five_hour",
		"5h-status": "allowed", "5h-reset": reset, "5h-utilization": strconv.FormatFloat(used, 'f', -1, 64),
	} {
		header.Set(limitHeader+name, value)
	}
	r.Header = header
	return r
}

// Steps picks the reply for the request's step, and says "Done." once they are used up.
func Steps(r Request, replies ...Reply) Reply {
	if r.Step < len(replies) {
		return replies[r.Step]
	}
	return Say("Done.")
}
