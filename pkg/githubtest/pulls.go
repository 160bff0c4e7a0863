package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// A Pull is a pull request. Merged is the commit that it merged as.
type Pull struct {
	Head, Base, Title, Body string
	Closed                  bool
	Merged                  string
}

// A Remark is on a pull request: a review if it has a State, a comment on a line if it has a
// Path, and otherwise a comment on the whole.
type Remark struct {
	Pull                     int
	Login, Body, State, Path string
}

// Pulls returns the pull requests. Their numbers count from 1.
func (s *Server) Pulls() (pulls []Pull) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, p := range s.pulls {
		pulls = append(pulls, *p)
	}
	return pulls
}

// Head is the commit at the head of a pull request.
func (s *Server) Head(number int) string { return s.Git("rev-parse", s.Pulls()[number-1].Head) }

// Say adds remarks.
func (s *Server) Say(remarks ...Remark) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.remarks = append(s.remarks, remarks...)
}

// Close closes a pull request, as a person would.
func (s *Server) Close(number int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.pulls[number-1].Closed = true
}

// Merge squashes a pull request as a person would, and returns the commit.
func (s *Server) Merge(number int) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.squash(s.pulls[number-1])
}

// tree is the merged tree, or "" on a conflict.
func (s *Server) tree(p *Pull) string { return s.Git("merge-tree", "--write-tree", p.Base, p.Head) }

func (s *Server) squash(p *Pull) string {
	if tree := s.tree(p); tree != "" && !p.Closed {
		p.Merged, p.Closed = s.Git("commit-tree", tree, "-p", p.Base, "-m", p.Title), true
		s.Git("update-ref", "refs/heads/"+p.Base, p.Merged)
	}
	return p.Merged
}

func (s *Server) show(p *Pull) object {
	number := 1 + slices.Index(s.pulls, p)
	return object{
		"number": number, "html_url": fmt.Sprint(s.url, "/acme/app/pull/", number), "state": map[bool]string{false: "open", true: "closed"}[p.Closed],
		"merged": p.Merged != "", "merge_commit_sha": p.Merged, "mergeable": s.tree(p) != "", "head": object{"ref": p.Head, "sha": s.Git("rev-parse", p.Head)},
	}
}

func (s *Server) open(w http.ResponseWriter, r *http.Request) {
	p := &Pull{}
	err := json.NewDecoder(r.Body).Decode(p)
	twin := slices.ContainsFunc(s.pulls, func(q *Pull) bool { return q.Head == p.Head && !q.Closed })
	if err != nil || twin || p.Title == "" || s.tree(p) == "" {
		Refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	s.pulls = append(s.pulls, p)
	reply(w, http.StatusCreated, s.show(p))
}

func (s *Server) merge(w http.ResponseWriter, r *http.Request, p *Pull) {
	var asked struct{ SHA string }
	switch err := json.NewDecoder(r.Body).Decode(&asked); {
	case err != nil || asked.SHA != s.Git("rev-parse", p.Head):
		Refuse(w, http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.Closed || s.squash(p) == "":
		Refuse(w, http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	default:
		reply(w, http.StatusOK, object{"sha": p.Merged, "merged": true})
	}
}

func (s *Server) routePulls(mux *http.ServeMux) {
	about := func(method, path string, handle func(http.ResponseWriter, *http.Request, *Pull)) {
		mux.HandleFunc(method+" "+repo+path, func(w http.ResponseWriter, r *http.Request) {
			if n, _ := strconv.Atoi(r.PathValue("n")); n >= 1 && n <= len(s.pulls) {
				handle(w, r, s.pulls[n-1])
			} else {
				Refuse(w, http.StatusNotFound, "Not Found")
			}
		})
	}
	mux.HandleFunc("POST "+repo+"/pulls", s.open)
	mux.HandleFunc("GET "+repo+"/pulls", func(w http.ResponseWriter, r *http.Request) {
		var found []object
		for _, p := range slices.Backward(s.pulls) {
			if query := r.URL.Query(); query.Get("head") == "acme:"+p.Head && (!p.Closed || query.Get("state") == "all") {
				found = append(found, s.show(p))
			}
		}
		s.list(w, r, "", found)
	})
	about("GET", "/pulls/{n}", func(w http.ResponseWriter, _ *http.Request, p *Pull) { reply(w, http.StatusOK, s.show(p)) })
	about("PUT", "/pulls/{n}/merge", s.merge)
	about("PATCH", "/pulls/{n}", func(w http.ResponseWriter, r *http.Request, p *Pull) {
		var asked struct{ State string }
		if json.NewDecoder(r.Body).Decode(&asked) == nil && p.Merged == "" {
			p.Closed = asked.State == "closed"
		}
		reply(w, http.StatusOK, s.show(p))
	})
	for path, wanted := range map[string]func(Remark) bool{
		"/pulls/{n}/reviews":   func(m Remark) bool { return m.State != "" },
		"/pulls/{n}/comments":  func(m Remark) bool { return m.Path != "" },
		"/issues/{n}/comments": func(m Remark) bool { return m.State+m.Path == "" },
	} {
		about("GET", path, func(w http.ResponseWriter, r *http.Request, p *Pull) {
			var items []object
			for i, m := range s.remarks {
				if s.pulls[m.Pull-1] == p && wanted(m) {
					items = append(items, object{"id": i + 1, "user": user{m.Login}, "body": m.Body, "state": m.State, "path": m.Path, "line": 1})
				}
			}
			s.list(w, r, "", items)
		})
	}
}
