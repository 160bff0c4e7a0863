package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// maxAnswer bounds what is read from any service.
const maxAnswer = 50 << 20

// A request is one call to a service. what names it in errors, as in "call Telegram's getMe":
// they never hold the URL, which may hold a token.
type request struct {
	what, method, url string
	header            map[string]string
	body              payload
	patience          time.Duration
}

type payload struct {
	kind string
	data []byte
}

func asJSON(v any) payload {
	data, _ := json.Marshal(v) // only this package's own types come here
	return payload{"application/json", data}
}

// asForm encodes fields, and a file under the name field unless that is "".
func asForm(fields map[string]string, field string, f mail.File) payload {
	var out bytes.Buffer // which cannot fail
	form := multipart.NewWriter(&out)
	for name, value := range fields {
		_ = form.WriteField(name, value)
	}
	if field != "" {
		part, _ := form.CreateFormFile(field, cli.Line(f.Name, 200))
		_, _ = part.Write(f.Data)
	}
	_ = form.Close()
	return payload{form.FormDataContentType(), out.Bytes()}
}

// A refusal is a service's answer that is no success.
type refusal struct {
	status     int
	reason     string
	retryAfter time.Duration
}

func (r refusal) Error() string { return fmt.Sprintf("%d %s", r.status, r.reason) }

func refusalOf(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

// delay is how long to wait after the last of some failures in a row.
func delay(err error, failures int) time.Duration {
	return cmp.Or(refusalOf(err).retryAfter, task.Backoff(time.Second, failures, 30*time.Second))
}

// do is the only way out of this package. It follows no redirect, which could carry a key elsewhere.
func (r request) do(ctx context.Context) ([]byte, error) {
	if err := world.Outbound(r.what); err != nil {
		return nil, err
	}
	data, err := r.exchange(ctx)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.what, err)
	}
	return data, nil
}

func (r request) exchange(ctx context.Context) ([]byte, error) {
	call, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodPost), r.url, bytes.NewReader(r.body.data))
	if err != nil {
		return nil, err
	}
	if r.body.kind != "" {
		call.Header.Set("Content-Type", r.body.kind)
	}
	for name, value := range r.header {
		call.Header.Set(name, value)
	}
	client := http.Client{
		Timeout:       cmp.Or(r.patience, time.Minute),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	answer, err := client.Do(call)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswer+1))
	switch {
	case answer.StatusCode/100 != 2:
		return nil, refused(answer, data)
	case len(data) > maxAnswer:
		return nil, errors.New("the answer is over 50 MiB")
	}
	return data, err
}

// refused reads the error of Telegram, of Notion or of OpenAI.
func refused(answer *http.Response, data []byte) refusal {
	var body struct {
		Description, Message string
		Error                struct{ Message string }
		Parameters           struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	_ = json.Unmarshal(data, &body) // a proxy's page says no more than its status
	seconds, _ := strconv.Atoi(answer.Header.Get("Retry-After"))
	return refusal{
		status:     answer.StatusCode,
		reason:     cli.Line(cmp.Or(body.Description, body.Message, body.Error.Message, http.StatusText(answer.StatusCode)), 300),
		retryAfter: time.Duration(max(0, seconds, body.Parameters.RetryAfter)) * time.Second,
	}
}

// decode is do for an answer in JSON.
func (r request) decode(ctx context.Context, into any) error {
	data, err := r.do(ctx)
	if err == nil && json.Unmarshal(data, into) != nil {
		return fmt.Errorf("%s: the answer is not the JSON that was expected; check its url under [chat]", r.what)
	}
	return err
}
