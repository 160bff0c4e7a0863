package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"nightcrew/pkg/cli"
)

// How much of a tool call and of its result is shown.
const (
	shownWidth = 200
	shownLines = 4
)

// Render writes a transcript for people, each line as soon as it is read. Lines that are not the
// client's events pass through. Nothing in the output can command a terminal.
func Render(w io.Writer, transcript io.Reader) error {
	l := lines{emit: func(line []byte) error {
		var text string
		if e, ok := parseEvent(line); ok {
			text = describe(e)
		} else if e, ok := parseCodexEvent(line); ok {
			text = e.describe()
		} else {
			text = string(line)
		}
		_, err := io.WriteString(w, cli.Printable(text))
		return err
	}}
	_, err := io.Copy(&l, transcript)
	return cmp.Or(err, l.flush())
}

func describe(e event) (text string) {
	switch e.Type {
	case "assistant", "user":
		if e.Message.synthetic() { // the result repeats it
			return ""
		}
		for _, b := range e.Message.Content {
			text += describeBlock(b)
		}
	case "system":
		return describeSystem(e)
	case "rate_limit_event":
		return describeLimit(e.Limit)
	case "result":
		return describeResult(e)
	}
	return text
}

func note(format string, a ...any) string {
	return "-- " + cli.Line(fmt.Sprintf(format, a...), causeWidth) + "\n"
}

func toolCall(what string) string { return "> " + cli.Line(what, shownWidth) + "\n" }

func describeBlock(b block) string {
	switch b.Type {
	case "text":
		return strings.TrimSpace(b.Text) + "\n"
	case "tool_use":
		return toolCall(b.Name + " " + subject(b.Input))
	case "tool_result":
		if b.IsError {
			return excerpt("  ! ", resultText(b.Content))
		}
		return excerpt("    ", resultText(b.Content))
	}
	return ""
}

// subject is the one argument that tells what a tool call is about, or else all of them.
func subject(input json.RawMessage) string {
	var in struct {
		Command, Pattern, URL, Query string
		File                         string `json:"file_path"`
	}
	_ = json.Unmarshal(input, &in) // any other shape is shown whole
	return cmp.Or(in.Command, in.File, in.Pattern, in.URL, in.Query, string(input))
}

// resultText reads a tool's result, which is a string or a list of blocks.
func resultText(content json.RawMessage) (text string) {
	var blocks []block
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &blocks) == nil {
		for _, b := range blocks {
			text += cmp.Or(b.Text, "("+b.Type+")") + "\n"
		}
	}
	return text
}

func excerpt(prefix, text string) (shown string) {
	text = strings.TrimSpace(text)
	for i := 0; i < shownLines && text != ""; i++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		shown += prefix + cli.Line(line, shownWidth) + "\n"
	}
	if text != "" {
		shown += fmt.Sprintf("%s… and %d more\n", prefix, strings.Count(text, "\n")+1)
	}
	return shown
}

func describeSystem(e event) string {
	switch {
	case e.Subtype == "init":
		return note("%s, conversation %s", e.Model, e.Session)
	case e.Subtype == "api_retry" && e.RetryStatus == 0:
		return note("retry %d of %d: no answer", e.Attempt, e.MaxRetries)
	case e.Subtype == "api_retry":
		return note("retry %d of %d: %s (%d)", e.Attempt, e.MaxRetries, e.Error, e.RetryStatus)
	case e.Subtype == "permission_denied":
		return note("denied: %s", e.ToolName)
	case e.Subtype == "compact_boundary":
		return note("the conversation was compacted")
	case e.Notice != "":
		return note("%s", e.Notice)
	}
	return ""
}

func describeLimit(l limitReport) string {
	const layout = "Jan 2 15:04 MST"
	switch w := l.fullest(); {
	case l.rejected() && !l.reset().IsZero():
		return note("usage limit reached, until %s", l.reset().Format(layout))
	case l.rejected():
		return note("rate limit reached")
	case w != nil:
		return note("%.0f%% of the usage window is used", 100*w.Used)
	}
	return ""
}

func describeResult(e event) string {
	ending := "finished"
	switch {
	case e.interrupted():
		ending = "interrupted"
	case e.IsError:
		ending = explain("failed", cli.Line(e.complaint(), shownWidth))
	}
	tokens, costUSD := e.Increment.sum()
	if e.Increment == nil || e.interrupted() && costUSD == 0 {
		return note("%s", ending)
	}
	return note("%s; $%.4f for %d tokens in, %d cached, %d out", ending,
		costUSD, tokens.Input+tokens.CacheWrite, tokens.CacheRead, tokens.Output)
}
