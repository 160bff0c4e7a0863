package githubtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// A Kind is one of GitHub's lists of checks.
type Kind int

// The kinds. A Job of GitHub Actions is a check run too.
const (
	Job Kind = iota
	Workflow
	Status
)

// A Check is what CI says of a commit. Conclusion is "" while it runs.
type Check struct {
	Kind                  Kind
	Name, Conclusion, Log string
	id                    int
}

// SetChecks replaces a commit's checks.
func (s *Server) SetChecks(commit string, checks ...Check) {
	s.lock.Lock()
	defer s.lock.Unlock()
	last := 0
	for _, all := range s.checks {
		for _, c := range all {
			last = max(last, c.id)
		}
	}
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].id = last + 1 + i
	}
	s.checks[commit] = checks
}

func (s *Server) ofKind(commit string, kind Kind) (items []object) {
	for _, c := range s.checks[commit] {
		item := object{"id": c.id, "name": c.Name, "head_sha": commit, "status": "in_progress", "conclusion": nil, "html_url": fmt.Sprint(s.url, "/acme/app/runs/", c.id)}
		if c.Conclusion != "" {
			item["status"], item["conclusion"] = "completed", c.Conclusion
		}
		switch c.Kind {
		case Job:
			item["app"], item["output"] = object{"slug": "github-actions"}, object{"title": nil, "summary": nil}
		case Workflow:
			item["workflow_id"] = c.id
		case Status:
			item = object{"id": c.id, "context": c.Name, "state": cmp.Or(c.Conclusion, "pending"), "description": c.Log, "target_url": nil}
		}
		if c.Kind == kind {
			items = append(items, item)
		}
	}
	return items
}

// byID finds the check that a request names.
func (s *Server) byID(r *http.Request) (string, Check) {
	for commit, all := range s.checks {
		if i := slices.IndexFunc(all, func(c Check) bool { return fmt.Sprint(c.id) == r.PathValue("id") }); i >= 0 {
			return commit, all[i]
		}
	}
	return "", Check{}
}

func (s *Server) routeChecks(mux *http.ServeMux) {
	mux.HandleFunc("GET "+repo+"/commits/{sha}/check-runs", func(w http.ResponseWriter, r *http.Request) {
		s.list(w, r, "check_runs", s.ofKind(r.PathValue("sha"), Job))
	})
	mux.HandleFunc("GET "+repo+"/commits/{sha}/status", func(w http.ResponseWriter, r *http.Request) {
		s.list(w, r, "statuses", s.ofKind(r.PathValue("sha"), Status))
	})
	mux.HandleFunc("GET "+repo+"/actions/runs", func(w http.ResponseWriter, r *http.Request) {
		s.list(w, r, "workflow_runs", s.ofKind(r.URL.Query().Get("head_sha"), Workflow))
	})
	mux.HandleFunc("GET "+repo+"/actions/runs/{id}/jobs", func(w http.ResponseWriter, r *http.Request) {
		commit, _ := s.byID(r)
		s.list(w, r, "jobs", s.ofKind(commit, Job))
	})
	mux.HandleFunc("GET "+repo+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		if _, c := s.byID(r); c.Log == "" {
			Refuse(w, http.StatusNotFound, "Not Found")
			return
		}
		http.Redirect(w, r, s.url+"/logs/"+r.PathValue("id"), http.StatusFound)
	})
	mux.HandleFunc("GET /logs/{id}", func(w http.ResponseWriter, r *http.Request) {
		_, c := s.byID(r)
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, c.Log) // gh may have been killed
	})
}
