package standin_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/standin"
)

func post(ctx context.Context, s *standin.Server, body string) (status int, reply string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/messages?beta=true", strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Authorization", "Bearer made-up-token")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	return res.StatusCode, string(data), err
}

func TestRequestIsSummarised(t *testing.T) {
	const body = `{"model":"m","system":"charter","tools":[{"name":"Bash"},{"name":"Later","defer_loading":true}],"messages":[
		{"role":"user","content":"first"},
		{"role":"assistant","content":"done"},
		{"role":"user","content":[{"type":"text","text":"second"},{"type":"text","text":"<system-reminder>x</system-reminder>"}]},
		{"role":"system","content":"the date"},
		{"role":"assistant","content":[{"type":"tool_use","name":"Bash","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","content":"oops","is_error":true}]}]}`
	s := standin.Start(t, func(r standin.Request) standin.Reply {
		return standin.Steps(r, standin.Say("step 0"), standin.Say("step 1"))
	})
	if _, reply, err := post(t.Context(), s, body); err != nil || !strings.Contains(reply, `"content":[{"type":"text","text":"step 1"}]`) {
		t.Errorf("got %s, %v", reply, err)
	}
	want := []standin.Request{{
		Body: body, Size: len(body), Model: "m", System: "charter", Tools: []string{"Bash"},
		First: "first", Brief: "second", Step: 1, Result: "oops", Failed: true, Credential: "made-up-token",
	}}
	if got := s.Requests(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		reply   standin.Reply
		status  int
		inOrder []string
	}{
		{standin.Bash("ls"), 200, []string{
			"event: message_start", `"output_tokens":1,`, "event: content_block_start", `"input":{}`, "event: content_block_delta",
			`"partial_json":"{\"command\":\"ls\"}"`, "event: content_block_stop", "event: message_delta",
			`"stop_reason":"tool_use"`, `"output_tokens":50`, "event: message_stop",
		}},
		{standin.Fail(529, "busy"), 529, []string{"overloaded_error", "busy"}},
		{standin.Limit(time.Unix(1, 0)), 429, []string{"rate_limit_error"}},
	} {
		s := standin.Start(t, func(standin.Request) standin.Reply { return c.reply })
		status, rest, err := post(t.Context(), s, `{"stream":true}`)
		if err != nil || status != c.status {
			t.Fatalf("got %d, %v", status, err)
		}
		for _, want := range c.inOrder {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%s is missing or out of order", want)
			}
		}
	}
}

func TestStallLastsUntilTheClientLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	s := standin.Start(t, func(standin.Request) standin.Reply {
		leave()
		return standin.Stall()
	})
	if _, _, err := post(ctx, s, "{}"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
