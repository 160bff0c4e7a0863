package chat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/proc"
)

// speechPatience bounds one transcription or synthesis, during which later messages wait their turn.
const speechPatience = 2 * time.Minute

// transcribe returns the words of a voice note, which lies at path.
func (b *bridge) transcribe(ctx context.Context, c config, note mail.File, path string) (string, error) {
	var heard struct{ Text string }
	switch {
	case !c.Listen.On():
		return "", errors.New("crew.toml has no [chat.listen]")
	case c.Listen.Model == "":
		out, err := b.local(ctx, c.Listen.Command, note.Data, "CREW_AUDIO="+path)
		heard.Text = string(out)
		if err != nil {
			return "", err
		}
	default:
		r, err := c.endpoint(c.Listen, "transcriptions", asForm(fields{"model": c.Listen.Model, "response_format": "json"}, "file", note))
		if err == nil {
			err = r.decode(ctx, &heard)
		}
		if err != nil {
			return "", err
		}
	}
	if heard.Text = strings.TrimSpace(heard.Text); heard.Text == "" {
		return "", errors.New("no words were heard in it")
	}
	return heard.Text, nil
}

// speak returns the start of text, as much as an endpoint takes, in Ogg/Opus.
func (b *bridge) speak(ctx context.Context, c config, text string) ([]byte, error) {
	text = split(text, 4096)[0]
	if c.Speak.Model == "" {
		return b.local(ctx, c.Speak.Command, []byte(text))
	}
	r, err := c.endpoint(c.Speak, "speech", asJSON(fields{
		"model": c.Speak.Model, "voice": cmp.Or(c.Speak.Voice, "alloy"), "input": text, "response_format": "opus",
	}))
	if err != nil {
		return nil, err
	}
	return r.do(ctx)
}

// endpoint makes the request in OpenAI's form or Azure's. A server of one's own gets a key only if it names one.
func (c config) endpoint(s home.Speech, kind string, body payload) (request, error) {
	base := strings.TrimRight(s.URL, "/")
	r := request{what: "call the " + kind + " endpoint", url: cmp.Or(base, "https://api.openai.com/v1") + "/audio/" + kind, body: body, patience: speechPatience}
	header, scheme := "Authorization", "Bearer "
	if s.APIVersion != "" {
		r.url = fmt.Sprintf("%s/openai/deployments/%s/audio/%s?api-version=%s", base, url.PathEscape(s.Model), kind, url.QueryEscape(s.APIVersion))
		header, scheme, s.Key = "api-key", "", cmp.Or(s.Key, "AZURE_OPENAI_API_KEY")
	} else if base == "" {
		s.Key = cmp.Or(s.Key, "OPENAI_API_KEY")
	}
	if s.Key == "" {
		return r, nil
	}
	r.header = fields{header: scheme + c.secrets[s.Key]}
	_, err := c.secrets.Grant("the "+kind+" endpoint", []string{s.Key})
	return r, err
}

// local runs one of the owner's speech commands in the home, and returns its stdout.
func (b *bridge) local(ctx context.Context, argv []string, stdin []byte, env ...string) ([]byte, error) {
	out, err := proc.Output(ctx, proc.Command{
		Argv: argv, Dir: string(b.home), Env: append(os.Environ(), env...), Timeout: speechPatience, Stdin: bytes.NewReader(stdin),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", argv[0], err)
	}
	return out, nil
}
