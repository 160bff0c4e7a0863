package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A Request is what the model would have seen.
type Request struct {
	// Body is the request as it was sent, and Size its length in bytes.
	Body   string
	Size   int
	Model  string
	System string
	// Tools names those that the model can call at once.
	Tools []string
	// First and Brief are the conversation's first and latest briefs: the user's own texts,
	// without the reminders that the client adds. They differ after a resume.
	First, Brief string
	// Step counts the model's turns since Brief.
	Step int
	// Result is the last tool result since Brief, and Failed tells whether Claude Code marked it an error.
	Result string
	Failed bool
	// Credential is the API key or the bearer token.
	Credential string

	stream bool
}

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
	IsError bool    `json:"is_error"`
}

// content is a list of blocks, for which the API also takes one bare string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "\n")
}

func readRequest(h *http.Request) (Request, error) {
	var body struct {
		Model  string
		Stream bool
		System content
		Tools  []struct {
			Name     string
			Deferred bool `json:"defer_loading"`
		}
		Messages []struct {
			Role    string
			Content content
		}
	}
	r, err := receive(h, &body)
	r.Model, r.System, r.stream = body.Model, body.System.text(), body.Stream
	for _, tool := range body.Tools {
		if !tool.Deferred {
			r.Tools = append(r.Tools, tool.Name)
		}
	}
	for _, m := range body.Messages {
		switch m.Role {
		case "assistant":
			r.Step++
		case "user":
			r.hear(m.Content)
		}
	}
	return r, err
}

// receive decodes the body, and fills in what is the same for both APIs.
func receive(h *http.Request, body any) (Request, error) {
	data, err := io.ReadAll(h.Body)
	if err == nil {
		err = json.Unmarshal(data, body)
	}
	if err != nil {
		return Request{}, fmt.Errorf("read the request: %w", err)
	}
	return Request{
		Body: string(data), Size: len(data),
		Credential: cmp.Or(h.Header.Get("X-Api-Key"), strings.TrimPrefix(h.Header.Get("Authorization"), "Bearer ")),
	}, nil
}

func (r *Request) hear(user content) {
	for _, b := range user {
		switch {
		case b.Type == "tool_result":
			r.Result, r.Failed = b.Content.text(), b.IsError
		case b.Type == "text" && !fromClient(b.Text):
			r.First, r.Brief = cmp.Or(r.First, b.Text), b.Text
			r.Step, r.Result, r.Failed = 0, "", false
		}
	}
}

// fromClient recognises what a client itself says in the user's name.
func fromClient(text string) bool {
	for _, prefix := range []string{"<system-reminder>", "[Request interrupted", "[structured-output-enforce]", "<environment_context>", "<turn_aborted>"} {
		if strings.HasPrefix(strings.TrimSpace(text), prefix) {
			return true
		}
	}
	return false
}
