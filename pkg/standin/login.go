package standin

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// claudeTokenHost is where Claude Code refreshes a login. It cannot be given another.
const claudeTokenHost = "platform.claude.com"

// Logins plays the providers' token endpoints. The nth refresh takes "refresh-N", counting from
// 0 and only once, and gives "access-N+1" and "refresh-N+1".
//
// It is also the client's proxy, and forwards nothing: it answers for claudeTokenHost itself, and
// refuses every other host.
type Logins struct {
	// Env sends both clients' refreshes here.
	Env map[string]string

	mu               sync.Mutex
	granted, refused int
}

// StartLogins serves until the test ends. It calls hold before it answers a refresh.
func StartLogins(t testing.TB, hold func()) *Logins {
	l := &Logins{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/oauth/token", func(w http.ResponseWriter, r *http.Request) { hold(); l.refresh(w, r) })
	cert, certFile := certify(t)
	secure := httptest.NewUnstartedServer(mux)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{cert}}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect && r.Host == claudeTokenHost+":443" {
			tunnel(w, secure.Listener.Addr().String())
		} else {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	l.Env = map[string]string{
		"HTTPS_PROXY": proxy.URL, "NO_PROXY": "127.0.0.1", "NODE_EXTRA_CA_CERTS": certFile,
		"CODEX_REFRESH_TOKEN_URL_OVERRIDE": proxy.URL + "/v1/oauth/token",
	}
	return l
}

// Refreshes counts those that were granted, and those that came with a spent or unknown token.
func (l *Logins) Refreshes() (granted, refused int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.granted, l.refused
}

func (l *Logins) refresh(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Token string `json:"refresh_token"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	l.mu.Lock()
	defer l.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if err != nil || body.Token != fmt.Sprint("refresh-", l.granted) {
		l.refused++
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_grant"}`)
		return
	}
	l.granted++
	fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","expires_in":28800,"scope":"user:inference user:profile"}`, l.granted)
}

// tunnel answers a CONNECT. Whatever fails shows as a connection that was closed.
func tunnel(w http.ResponseWriter, address string) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
	_, _ = io.Copy(client, server)
}

// certify makes a self-signed certificate for claudeTokenHost, and a file by which to trust it.
func certify(t testing.TB) (tls.Certificate, string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: []string{claudeTokenHost}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "stand-in"
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	file := filepath.Join(t.TempDir(), "stand-in.pem")
	if err == nil {
		err = os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, file
}
