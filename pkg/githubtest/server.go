// Package githubtest is a stand-in on loopback for the parts of GitHub's REST API that the crew
// uses, for the real gh to talk to as it would to an Enterprise server. A local bare repository
// holds the branches, and a merge is a real squash there. No program links it.
package githubtest

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The made-up token that the server accepts, and the account that it belongs to.
const (
	Token = "made-up-token-for-the-stand-in"
	Login = "the-owner"
)

const repo = "/api/v3/repos/acme/app"

// A Server is one repository, acme/app.
type Server struct {
	// Slug is a project's key github, Remote the bare repository, and Env what gh needs to trust the server.
	Slug, Remote string
	Env          []string

	url     string
	lock    sync.Mutex
	checks  map[string][]Check
	pulls   []*Pull
	remarks []Remark
	asked   []string
	hook    func(w http.ResponseWriter, r *http.Request, serve func())
}

// New starts a server with an empty repository.
func New(t testing.TB) *Server {
	dir := t.TempDir()
	s := &Server{Remote: filepath.Join(dir, "remote.git"), checks: map[string][]Check{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, user{Login}) })
	s.routeChecks(mux)
	s.routePulls(mux)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.lock.Lock()
		s.asked = append(s.asked, r.Method+" "+r.URL.RequestURI())
		hook := s.hook
		s.lock.Unlock()
		serve := func() {
			s.lock.Lock()
			defer s.lock.Unlock()
			mux.ServeHTTP(w, r)
		}
		switch {
		case strings.HasPrefix(r.URL.Path, "/api/") && r.Header.Get("Authorization") != "token "+Token:
			Refuse(w, http.StatusUnauthorized, "Bad credentials")
		case hook != nil:
			hook(w, r, serve)
		default:
			serve()
		}
	}))
	t.Cleanup(server.Close)
	cert := filepath.Join(dir, "cert.pem")
	if err := os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := exec.Command("git", "init", "-q", "--bare", "-b", "main", s.Remote).Run(); err != nil {
		t.Fatal(err)
	}
	s.url, s.Slug, s.Env = server.URL, server.Listener.Addr().String()+"/acme/app", []string{"SSL_CERT_FILE=" + cert}
	return s
}

// Intercept puts hook before each request, which serve answers as usual. nil removes it.
func (s *Server) Intercept(hook func(w http.ResponseWriter, r *http.Request, serve func())) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.hook = hook
}

// Asked counts the requests whose method and address contain text.
func (s *Server) Asked(text string) (n int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, request := range s.asked {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}

// Git runs git in the bare repository, and returns "" if that fails.
func (s *Server) Git(args ...string) string {
	cmd := exec.Command("git", append([]string{"-C", s.Remote, "-c", "user.name=GitHub", "-c", "user.email=hub@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

type (
	object = map[string]any
	user   struct {
		Login string `json:"login"`
	}
)

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // gh may have been killed
}

// Refuse answers with one of GitHub's errors.
func Refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message})
}

// list answers with one page of items: a bare array, or under key with their total.
func (s *Server) list(w http.ResponseWriter, r *http.Request, key string, items []object) {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(size, 100), max(page, 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.url, r.URL.Path, query.Encode()))
	}
	part := append([]object{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...)
	if key == "" {
		reply(w, http.StatusOK, part)
	} else {
		reply(w, http.StatusOK, object{"total_count": len(items), key: part})
	}
}
