package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CodexURL is the codex.url that sends Codex here.
func (s *Server) CodexURL() string { return s.URL + "/v1" }

// CodexLimit is a ChatGPT plan's exhausted window.
func CodexLimit(until time.Time) Reply {
	return Reply{Status: http.StatusTooManyRequests, Code: "usage_limit_reached", Text: "The usage limit has been reached", Header: http.Header{
		"X-Codex-Primary-Used-Percent": {"100"}, "X-Codex-Primary-Reset-At": {strconv.FormatInt(until.Unix(), 10)},
	}}
}

// An item is one entry of a conversation in the Responses API.
type item struct {
	Type      string   `json:"type"`
	Role      string   `json:"role,omitempty"`
	Content   []part   `json:"content,omitempty"`
	CallID    string   `json:"call_id,omitempty"`
	Name      string   `json:"name,omitempty"`
	Arguments string   `json:"arguments,omitempty"`
	Input     string   `json:"input,omitempty"`
	Output    content  `json:"output,omitempty"`
	Tools     toolList `json:"tools,omitempty"`
}

// A toolList holds tools, and namespaces of further tools.
type toolList []struct {
	Type, Name string
	Tools      toolList
}

func (l toolList) names() (names []string) {
	for _, tool := range l {
		if names = append(names, tool.Tools.names()...); tool.Type != "namespace" {
			names = append(names, cmp.Or(tool.Name, tool.Type))
		}
	}
	return names
}

func readResponsesRequest(h *http.Request) (Request, error) {
	var body struct {
		Model, Instructions string
		Tools               toolList
		Input               []item
	}
	r, err := receive(h, &body)
	r.Model, r.System, r.Tools = body.Model, body.Instructions, body.Tools.names()
	for _, it := range body.Input {
		r.Tools = append(r.Tools, it.Tools.names()...)
		if strings.HasSuffix(it.Type, "_output") {
			r.Result = it.Output.text()
			r.Step++
		}
		for _, p := range it.Content {
			switch {
			case p.Text == nil:
			case it.Role == "developer":
				r.System += *p.Text + "\n"
			case it.Role == "user":
				r.hear(content{{Type: "text", Text: *p.Text}})
			}
		}
	}
	return r, err
}

// writeResponse is write for the Responses API, which Codex always streams.
func (r Reply) writeResponse(w http.ResponseWriter, to Request, id string) error {
	maps.Copy(w.Header(), r.Header)
	if r.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(r.Status)
		_, err := fmt.Fprintf(w, `{"error":{"type":%s,"code":%[1]s,"message":%s}}`, quote(cmp.Or(r.Code, errorType(r.Status))), quote(r.Text))
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	var events strings.Builder
	send := func(kind, fields string) {
		fmt.Fprintf(&events, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", kind, fields)
	}
	send("response.created", `"response":{"id":"resp_`+id+`"}`)
	for _, it := range r.items(to, id) {
		send("response.output_item.done", `"item":`+quote(it))
	}
	t := cmp.Or(r.Tokens, Usual)
	input := t.Input + t.CacheRead + t.CacheWrite
	send("response.completed", fmt.Sprintf(`"response":{"id":"resp_%s","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d,`+
		`"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`, id, input, t.Output, input+t.Output, t.CacheRead, t.CacheWrite))
	_, err := io.WriteString(w, events.String())
	return err
}

// items puts a reply in Codex's terms, so that Bash and Answer serve for either client.
func (r Reply) items(to Request, id string) (items []item) {
	if r.Tool == "StructuredOutput" {
		r = Say(quote(r.Input))
	}
	if input, ok := r.Input.(map[string]string); ok && r.Tool == "Bash" {
		r.Tool, r.Input = "exec_command", json.RawMessage(`{"yield_time_ms":30000,"cmd":`+quote(input["command"])+"}")
	}
	if r.Text != "" || r.Tool == "" {
		items = append(items, item{Type: "message", Role: "assistant", Content: []part{{Type: "output_text", Text: &r.Text}}})
	}
	switch {
	case r.Tool == "":
		return items
	case slices.Contains(to.Tools, "exec"): // newer models reach every tool through a script
		return append(items, item{Type: "custom_tool_call", CallID: "call_" + id, Name: "exec", Input: "text(await tools." + r.Tool + "(" + quote(r.Input) + "))"})
	}
	return append(items, item{Type: "function_call", CallID: "call_" + id, Name: r.Tool, Arguments: quote(r.Input)})
}

func quote(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("standin: the script's reply: %v", err))
	}
	return string(text)
}
