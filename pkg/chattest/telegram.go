package chattest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

type bot struct {
	token                   string
	updates                 []Object
	nextUpdate, lastMessage int
	polls                   int
	replay                  bool
	files                   map[string][]byte
	sent                    []Sent
	// changed is closed, and replaced, whenever a poll should look again.
	changed chan struct{}
}

// Sent is a message that the bot has sent. Text is a file's caption.
type Sent struct {
	Method, Text, Name string
	Chat               int
	Data               []byte
	// Buttons is nil if the message leaves the keyboard as it is, and empty if it removes it.
	Buttons []string
	at      time.Time
}

func (b *bot) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// Say has the owner write to the bot.
func (s *Server) Say(text string) { s.Post(Owner, Object{"text": text}) }

// Post has a user send a message with these fields, in their private chat unless it names another.
// One with an edit_date comes as an edit.
func (s *Server) Post(user int, fields Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastMessage++
	fields["message_id"], fields["date"], fields["from"] = s.lastMessage, time.Now().Unix(), Object{"id": user, "first_name": "User"}
	if fields["chat"] == nil {
		fields["chat"] = Object{"id": user, "type": "private"}
	}
	kind := "message"
	if fields["edit_date"] != nil {
		kind = "edited_message"
	}
	s.updates = append(s.updates, Object{"update_id": s.nextUpdate, kind: fields})
	s.nextUpdate++
	s.announce()
}

// File uploads a file, and returns its description for a message. A voice note has no name.
func (s *Server) File(name, kind string, data []byte) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := fmt.Sprint("file", len(s.files))
	s.files[id] = data
	return Object{"file_id": id, "file_name": name, "mime_type": kind, "file_size": len(data)}
}

// SayAloud has the owner send a voice note.
func (s *Server) SayAloud(text string) {
	s.Post(Owner, Object{"voice": s.File("", "audio/ogg", []byte(ogg+text))})
}

// Renumber has update ids start again lower, as after an idle week. With another token the
// bot is a new one, whose message ids start again too.
func (s *Server) Renumber(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nextUpdate = 7; token != s.token {
		s.token, s.lastMessage = token, 0
	}
	s.announce()
}

// Replay has confirmations go unheard, as when the bot dies before it can send them.
func (s *Server) Replay(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replay = on
}

// Unconfirmed counts the updates that a poll would still get.
func (s *Server) Unconfirmed() int { return locked(s, func() int { return len(s.updates) }) }

// Sent returns what the bot has sent, oldest first.
func (s *Server) Sent() []Sent { return locked(s, func() []Sent { return slices.Clone(s.sent) }) }

func (s *Server) authorised(r *http.Request) bool {
	return locked(s, func() bool { return r.PathValue("bot") == "bot"+s.token })
}

func (s *Server) telegram(w http.ResponseWriter, r *http.Request) {
	var result any
	var f Fault
	switch method := r.PathValue("method"); {
	case !s.authorised(r):
		f = Fault{Status: 401, Text: "Unauthorized"}
	case method == "getMe":
		result = Object{"is_bot": true, "username": "crew_bot"}
	case method == "setMyCommands":
		result = true
	case method == "getUpdates":
		result, f = s.poll(r)
	case method == "getFile":
		data := locked(s, func() []byte { return s.files[r.FormValue("file_id")] })
		if result = (Object{"file_path": r.FormValue("file_id") + "/download"}); len(data) > 20<<20 {
			f = Fault{Status: 400, Text: "Bad Request: file is too big"}
		}
	case method == "sendMessage" || method == "sendDocument" || method == "sendVoice":
		result, f = Object{}, s.accept(method, r)
	default:
		f = Fault{Status: 404, Text: "Not Found"}
	}
	if f.Status != 0 {
		refuse(w, f)
		return
	}
	answer(w, Object{"ok": true, "result": result})
}

func (s *Server) poll(r *http.Request) ([]Object, Fault) {
	offset, _ := strconv.Atoi(r.FormValue("offset")) // each is optional
	seconds, _ := strconv.Atoi(r.FormValue("timeout"))
	end := time.After(time.Duration(min(seconds, 50)) * time.Second)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.polls++
	s.announce()
	for mine, over := s.polls, false; ; {
		s.updates = slices.DeleteFunc(s.updates, func(u Object) bool { return u["update_id"].(int) < offset && !s.replay })
		if mine != s.polls {
			return nil, Fault{Status: 409, Text: "Conflict: terminated by other getUpdates request"}
		}
		if _, broken := s.faults["getUpdates"]; broken || r.PathValue("bot") != "bot"+s.token {
			return []Object{}, Fault{}
		}
		if len(s.updates) > 0 || over {
			return append([]Object{}, s.updates[:min(len(s.updates), 100)]...), Fault{}
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-end:
			over = true
		case <-r.Context().Done():
			over = true
		}
		s.mu.Lock()
	}
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	if !s.authorised(r) {
		refuse(w, Fault{Status: 404, Text: "Not Found"})
		return
	}
	_, _ = w.Write(locked(s, func() []byte { return s.files[r.PathValue("id")] })) // a client may go away
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func upload(r *http.Request, field string) (name string, data []byte) {
	if f, header, err := r.FormFile(field); err == nil {
		data, _ = io.ReadAll(f) // the form is read already
		name = header.Filename
	}
	return name, data
}

func (s *Server) accept(method string, r *http.Request) Fault {
	m := Sent{Method: method, Text: cmp.Or(r.FormValue("text"), r.FormValue("caption")), at: time.Now()}
	m.Chat, _ = strconv.Atoi(r.FormValue("chat_id"))
	m.Name, m.Data = upload(r, strings.ToLower(strings.TrimPrefix(method, "send")))
	bad := func(text string) Fault { return Fault{Status: 400, Text: "Bad Request: " + text} }
	if text := r.FormValue("reply_markup"); text != "" {
		var markup struct {
			Keyboard [][]struct{ Text string }
			Remove   bool `json:"remove_keyboard"`
		}
		if json.Unmarshal([]byte(text), &markup) != nil || markup.Remove == (len(markup.Keyboard) > 0) {
			return bad("can't parse reply keyboard markup JSON object")
		}
		m.Buttons = []string{}
		for _, button := range slices.Concat(markup.Keyboard...) {
			m.Buttons = append(m.Buttons, button.Text)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch isText := method == "sendMessage"; {
	case m.Chat == 0:
		return bad("chat not found")
	case r.FormValue("parse_mode") != "": // stricter than Telegram, which refuses only bad markup
		return bad("can't parse entities")
	case isText && strings.TrimSpace(m.Text) == "":
		return bad("message text is empty")
	case units(m.Text) > 4096, !isText && units(m.Text) > 1024:
		return bad("message is too long")
	case !isText && len(m.Data) == 0:
		return bad("file must be non-empty")
	case len(m.Data) > 50<<20:
		return Fault{Status: 413, Text: "Request Entity Too Large"}
	case method == "sendVoice" && !bytes.HasPrefix(m.Data, []byte(ogg)):
		return bad("wrong type of the voice")
	case len(s.sent) >= 30 && time.Since(s.sent[len(s.sent)-30].at) < time.Second:
		return Fault{Status: 429, RetryAfter: 1, Text: "Too Many Requests: retry after 1"}
	}
	s.lastMessage++
	s.sent = append(s.sent, m)
	return Fault{}
}
