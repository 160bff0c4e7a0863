// Package standin plays the model providers on loopback, so that tests and benchmarks can
// drive the real clients with no account. No program links it.
//
// It serves Anthropic's POST /v1/messages, streamed or whole, and OpenAI's POST /v1/responses,
// streamed, and accepts any credential. A script chooses each reply.
// The client retries, resumes and runs side by side with others, so a script should choose
// by the request's content, not by counting. Its texts and token counts are invented.
package standin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Server is a running stand-in.
type Server struct {
	URL string

	t        testing.TB
	script   func(Request) Reply
	mu       sync.Mutex
	requests []Request
}

// Start serves until the test ends. The script is called for several requests at once, and may block.
func Start(t testing.TB, script func(Request) Reply) *Server {
	s := &Server{t: t, script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, readRequest, Reply.write) })
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, readResponsesRequest, Reply.writeResponse) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env is the claude.env that sends the client here and nowhere else.
func (s *Server) Env() map[string]string {
	return map[string]string{"ANTHROPIC_BASE_URL": s.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
}

// Requests returns the requests so far, oldest first. Each is recorded before the script sees it.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(r Request) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	return fmt.Sprintf("%06d", len(s.requests))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request,
	read func(*http.Request) (Request, error), write func(Reply, http.ResponseWriter, Request, string) error,
) {
	request, err := read(r)
	if err != nil { // also a client that was killed while it sent
		s.report(write(Fail(http.StatusBadRequest, err.Error()), w, request, ""))
		return
	}
	id := s.record(request)
	reply := s.script(request)
	if !reply.Stall {
		s.report(write(reply, w, request, id))
		return
	}
	select {
	case <-r.Context().Done():
	case <-s.t.Context().Done():
	}
	panic(http.ErrAbortHandler) // hang up, where returning would send an empty 200
}

// report only logs: a client may go away at any moment.
func (s *Server) report(err error) {
	if err != nil {
		s.t.Logf("standin: reply: %v", err)
	}
}
