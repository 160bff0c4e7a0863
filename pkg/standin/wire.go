package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
)

type message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []part  `json:"content"`
	StopReason *string `json:"stop_reason"`
	Usage      usage   `json:"usage"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// A part is a content block of a reply, a delta to one or to the message, or an error.
type part struct {
	Type        string          `json:"type,omitempty"`
	Text        *string         `json:"text,omitempty"`
	ID          string          `json:"id,omitempty"`
	Name        string          `json:"name,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	PartialJSON string          `json:"partial_json,omitempty"`
	StopReason  *string         `json:"stop_reason,omitempty"`
	Message     string          `json:"message,omitempty"`
}

type event struct {
	Type    string   `json:"type"`
	Message *message `json:"message,omitempty"`
	Index   *int     `json:"index,omitempty"`
	Block   *part    `json:"content_block,omitempty"`
	Delta   *part    `json:"delta,omitempty"`
	Usage   *usage   `json:"usage,omitempty"`
	Error   *part    `json:"error,omitempty"`
}

func (r Reply) write(w http.ResponseWriter, to Request, id string) error {
	maps.Copy(w.Header(), r.Header)
	w.Header().Set("Content-Type", "application/json")
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		return json.NewEncoder(w).Encode(event{Type: "error", Error: &part{Type: errorType(r.Status), Message: r.Text}})
	}
	m, err := r.message(to.Model, id)
	switch {
	case err != nil:
		return Fail(http.StatusBadRequest, err.Error()).write(w, to, id)
	case !to.stream:
		return json.NewEncoder(w).Encode(m)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	return stream(w, m)
}

func (r Reply) message(model, id string) (message, error) {
	m := message{
		ID: "msg_" + id, Type: "message", Role: "assistant", Model: model,
		StopReason: new("end_turn"), Usage: usage(cmp.Or(r.Tokens, Usual)),
	}
	if r.Text != "" || r.Tool == "" {
		m.Content = append(m.Content, part{Type: "text", Text: &r.Text})
	}
	if r.Tool != "" {
		input, err := json.Marshal(r.Input)
		if err != nil {
			return m, fmt.Errorf("the script's input for %s: %w", r.Tool, err)
		}
		m.Content = append(m.Content, part{Type: "tool_use", ID: "toolu_" + id, Name: r.Tool, Input: input})
		m.StopReason = new("tool_use")
	}
	return m, nil
}

// stream sends m as server-sent events. As in the API, the true output count comes only at the end.
func stream(w io.Writer, m message) error {
	opening := m
	opening.Content, opening.StopReason, opening.Usage.Output = []part{}, nil, 1
	events := []event{{Type: "message_start", Message: &opening}}
	for i, whole := range m.Content {
		empty, delta := part{Type: "text", Text: new("")}, part{Type: "text_delta", Text: whole.Text}
		if whole.Type == "tool_use" {
			empty, delta = whole, part{Type: "input_json_delta", PartialJSON: string(whole.Input)}
			empty.Input = json.RawMessage("{}")
		}
		events = append(events,
			event{Type: "content_block_start", Index: &i, Block: &empty},
			event{Type: "content_block_delta", Index: &i, Delta: &delta},
			event{Type: "content_block_stop", Index: &i})
	}
	events = append(events,
		event{Type: "message_delta", Delta: &part{StopReason: m.StopReason}, Usage: &m.Usage},
		event{Type: "message_stop"})
	for _, e := range events {
		data, _ := json.Marshal(e) // its only raw part came from Marshal
		if _, err := fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, data); err != nil {
			return err
		}
	}
	return nil
}

func errorType(status int) string {
	return cmp.Or(map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}[status], "api_error")
}
