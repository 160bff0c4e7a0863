package main

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/web"
)

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// A guard stands between HTTP and the site. The token is the first part of the path, or a bearer
// token. It is never a cookie, which a browser would send to every port of this machine.
type guard struct {
	site  *web.Site
	token string
	// hosts are the names that it answers to, on any port, since a tunnel may change that. A page
	// that points a name of its own at this machine sends another.
	hosts []string
	// turns bounds the pages that are made at once, and with them the memory.
	turns chan struct{}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
		"X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	first, name, below := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !slices.ContainsFunc(g.hosts, func(known string) bool { return strings.EqualFold(known, host) }):
		http.Error(w, "crew-web does not answer to this name; see --host", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the dashboard is read-only", http.StatusMethodNotAllowed)
	case g.opens(first) && !below:
		http.Redirect(w, r, "/"+g.token+"/", http.StatusFound) // links are relative
	case g.opens(first):
		g.answer(w, r, name)
	case g.opens(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		g.answer(w, r, strings.TrimPrefix(r.URL.Path, "/"))
	default:
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "this needs the token; open the address that crew-web printed", http.StatusUnauthorized)
	}
}

func (g *guard) opens(token string) bool {
	return subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) == 1
}

func (g *guard) answer(w http.ResponseWriter, r *http.Request, name string) {
	select {
	case g.turns <- struct{}{}:
		defer func() { <-g.turns }()
	case <-r.Context().Done():
		return
	}
	body, mediaType, err := g.site.Answer(name, r.URL.Query())
	switch {
	case errors.Is(err, web.ErrNoPage), fault.Code(err) == fault.ExitUsage:
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = w.Write(body) // a reader that has left needs no answer
	}
}
