package chat

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf16"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
)

// Telegram's limits. Text is counted in UTF-16 units.
const (
	maxText     = 4096
	maxDownload = 20 << 20
	maxUpload   = 50_000_000
	longPoll    = 50 * time.Second
)

// A bot calls the Bot API.
type bot struct{ url, token string }

// id is the part of the token that is no secret.
func (t bot) id() string {
	id, _, _ := strings.Cut(t.token, ":")
	return id
}

func checkToken(token string) error {
	const digits = "0123456789"
	id, secret, _ := strings.Cut(token, ":")
	if id == "" || secret == "" || strings.Trim(id, digits) != "" || strings.Trim(strings.ToLower(secret), digits+"abcdefghijklmnopqrstuvwxyz-_") != "" {
		return fault.Config("%s is not set to a token such as 123456:ABC-def; get one from @BotFather, and give it to `crew-chat setup`", home.ChatToken)
	}
	return nil
}

type fields = map[string]string

func (t bot) request(method string, body payload) request {
	return request{what: "call Telegram's " + method, url: t.url + "/bot" + t.token + "/" + method, body: body, patience: longPoll + 20*time.Second}
}

func call[T any](ctx context.Context, t bot, method string, args fields) (T, error) {
	var answer struct{ Result T }
	var body payload
	if len(args) > 0 {
		body = asForm(args, "", mail.File{})
	}
	err := t.request(method, body).decode(ctx, &answer)
	return answer.Result, err
}

type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Edited  *message `json:"edited_message"`
}

type message struct {
	ID       int64 `json:"message_id"`
	Date     int64
	EditDate int64 `json:"edit_date"`
	From     struct {
		ID       int64
		Username string
	}
	Chat          struct{ ID int64 }
	Text, Caption string
	ReplyTo       *message  `json:"reply_to_message"`
	Forwarded     *struct{} `json:"forward_origin"`
	// Photo holds one picture in several sizes, the largest last.
	Photo                         []media
	Voice, Audio, Video, Document *media
	VideoNote                     *media `json:"video_note"`
	Location                      *struct{ Latitude, Longitude float64 }
}

type media struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name"`
	Type string `json:"mime_type"`
	Size int64  `json:"file_size"`
}

// updates confirms those below offset, and returns the next. Zero confirms none, and waits for one.
func (t bot) updates(ctx context.Context, offset int64, wait time.Duration) ([]update, error) {
	return call[[]update](ctx, t, "getUpdates", fields{
		"offset": fmt.Sprint(offset), "timeout": fmt.Sprint(wait.Seconds()), "allowed_updates": `["message","edited_message"]`,
	})
}

func (t bot) download(ctx context.Context, id string) ([]byte, error) {
	file, err := call[struct {
		Path string `json:"file_path"`
	}](ctx, t, "getFile", fields{"file_id": id})
	if err != nil {
		return nil, err
	}
	return request{what: "download from Telegram", method: http.MethodGet, url: t.url + "/file/bot" + t.token + "/" + file.Path}.do(ctx)
}

// A keyboard takes the place of the owner's own. A tap sends the button's text as a message.
type keyboard struct {
	Rows       [][]button `json:"keyboard,omitempty"`
	Resize     bool       `json:"resize_keyboard,omitempty"`
	Persistent bool       `json:"is_persistent,omitempty"`
	Remove     bool       `json:"remove_keyboard,omitempty"`
}

type button struct {
	Text string `json:"text"`
}

// sendText asks for no link preview, by which an agent's text could have Telegram fetch an address.
func (t bot) sendText(ctx context.Context, chat int64, text string, keys *keyboard) error {
	args := fields{"chat_id": fmt.Sprint(chat), "text": text, "link_preview_options": `{"is_disabled":true}`}
	if keys != nil {
		args["reply_markup"] = string(asJSON(keys).data)
	}
	_, err := call[struct{}](ctx, t, "sendMessage", args)
	return err
}

// sendFile sends f as kind, which is "Document" or "Voice".
func (t bot) sendFile(ctx context.Context, chat int64, kind, caption string, f mail.File) error {
	r := t.request("send"+kind, asForm(fields{"chat_id": fmt.Sprint(chat), "caption": caption}, strings.ToLower(kind), f))
	r.patience = 10 * time.Minute
	return r.decode(ctx, &struct{}{})
}

// split cuts text into pieces of at most limit UTF-16 units, which joined are the text again.
// It cuts after a line, or else a word, where that leaves a piece at least half full.
func split(text string, limit int) (pieces []string) {
	for text != "" {
		end, used := len(text), 0
		for i, r := range text {
			if used += utf16.RuneLen(r); used > limit {
				end = i
				break
			}
		}
		for _, gap := range []string{"\n", " "} {
			if i := strings.LastIndex(text[:end], gap); end < len(text) && i >= end/2 {
				end = i + 1
				break
			}
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}
