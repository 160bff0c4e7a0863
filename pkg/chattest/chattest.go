// Package chattest plays Telegram's Bot API, OpenAI's and Azure's speech endpoints and Notion on one
// loopback server, with their documented limits and errors. No program links it.
//
// Its audio is text: a transcript is the upload without its first four bytes, "OggS", and speech
// is those bytes and then the input.
package chattest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"

	"nightcrew/pkg/crewtest"
)

// What the services accept, and who the owner is.
const (
	Token     = "7001:made-up-telegram-token"
	SpeechKey = "made-up-speech-key"
	NotionKey = "made-up-notion-token"
	Parent    = "0123456789abcdef0123456789abcdef"
	Owner     = 42
)

// A Server is a running stand-in.
type Server struct {
	URL string

	mu          sync.Mutex
	connections int
	calls       map[string]int
	faults      map[string]Fault
	pages       []string
	bot
}

// A Fault answers calls in place of the service: Times of them, or all if that is zero.
// With no Status it drops the connection.
type Fault struct {
	Status, RetryAfter, Times int
	Text                      string
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{calls: map[string]int{}, faults: map[string]Fault{}}
	s.bot = bot{token: Token, nextUpdate: 5000, files: map[string][]byte{}, changed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{bot}/{method}", s.telegram)
	mux.HandleFunc("GET /file/{bot}/{id}/download", s.download)
	mux.HandleFunc("POST /v1/audio/{kind}", s.speech)
	mux.HandleFunc("POST /openai/deployments/{deployment}/audio/{kind}", s.speech)
	mux.HandleFunc("POST /v1/pages", s.notion)
	mux.HandleFunc("PATCH /v1/blocks/{page}/children", s.notion)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f, ok := s.fault(path.Base(r.URL.Path)); !ok {
			mux.ServeHTTP(w, r)
		} else if f.Status == 0 {
			panic(http.ErrAbortHandler)
		} else {
			refuse(w, f)
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			locked(s, func() int { s.connections++; return 0 })
		}
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func locked[T any](s *Server, do func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return do()
}

// Settings is a [chat] table that sends everything here, with further keys of that table.
func (s *Server) Settings(lines ...string) []string {
	return append([]string{
		"[chat]", fmt.Sprintf("url = %q", s.URL),
		fmt.Sprintf(`listen = {url = "%s/v1", model = "whisper-1", key = "SPEECH_KEY"}`, s.URL),
		fmt.Sprintf(`speak = {url = "%s", model = "tts", key = "SPEECH_KEY", api_version = "2025-03-01-preview"}`, s.URL),
	}, lines...)
}

// Notion is the line of the [chat] table that turns pages on.
func (s *Server) Notion() string { return fmt.Sprintf("notion = {url = %q, page = %q}", s.URL, Parent) }

// Secrets is the secrets.env that goes with Settings.
const Secrets = "TELEGRAM_BOT_TOKEN=" + Token + "\nSPEECH_KEY=" + SpeechKey + "\nNOTION_TOKEN=" + NotionKey + "\n"

// Pair leaves a home as `crew-chat setup` would. It replaces secrets.env.
func Pair(c *crewtest.Crew) {
	c.Write(c.Home.SecretsFile(), Secrets)
	c.Write(c.Home.ChatOwnerFile(), fmt.Sprintln(Owner))
}

// Connections counts the connections that were ever opened.
func (s *Server) Connections() int { return locked(s, func() int { return s.connections }) }

// Calls counts the requests whose path ends in method, such as "getUpdates", "download" or "pages".
func (s *Server) Calls(method string) int { return locked(s, func() int { return s.calls[method] }) }

// Break gives a method a fault, and ends a poll that is under way.
func (s *Server) Break(method string, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = f
	s.announce()
}

// Mend takes a method's fault away.
func (s *Server) Mend(method string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.faults, method)
}

func (s *Server) fault(method string) (Fault, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	f, ok := s.faults[method]
	if f.Times--; f.Times == 0 {
		delete(s.faults, method)
	} else if f.Times > 0 {
		s.faults[method] = f
	}
	return f, ok
}

// An Object is JSON as the services write it.
type Object = map[string]any

// refuse writes the error in the form of each service at once.
func refuse(w http.ResponseWriter, f Fault) {
	body := Object{"ok": false, "error_code": f.Status, "description": f.Text, "message": f.Text, "error": Object{"message": f.Text}}
	if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", fmt.Sprint(f.RetryAfter))
		body["parameters"] = Object{"retry_after": f.RetryAfter}
	}
	w.WriteHeader(f.Status)
	answer(w, body)
}

func answer(w http.ResponseWriter, body Object) {
	_ = json.NewEncoder(w).Encode(body) // a client may go away at any moment
}
