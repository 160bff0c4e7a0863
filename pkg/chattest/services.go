package chattest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

const ogg = "OggS"

func (s *Server) speech(w http.ResponseWriter, r *http.Request) {
	allowed, model := r.Header.Get("Authorization") == "Bearer "+SpeechKey, r.PathValue("deployment")
	if model != "" {
		allowed = r.Header.Get("Api-Key") == SpeechKey && r.URL.Query().Get("api-version") != ""
	}
	if !allowed {
		refuse(w, Fault{Status: 401, Text: "Incorrect API key provided"})
		return
	}
	if r.PathValue("kind") == "speech" {
		var in struct {
			Model, Voice, Input string
			Format              string `json:"response_format"`
		}
		switch err := json.NewDecoder(r.Body).Decode(&in); {
		case err != nil || in.Model == "" || in.Voice == "" || in.Input == "" || len([]rune(in.Input)) > 4096:
			refuse(w, Fault{Status: 400, Text: "model, voice and an input of at most 4096 characters are required"})
		case in.Format == "opus":
			fmt.Fprint(w, ogg, in.Input)
		default:
			fmt.Fprint(w, "ID3", in.Input)
		}
		return
	}
	name, data := upload(r, "file")
	switch {
	case len(data) > 25<<20:
		refuse(w, Fault{Status: 413, Text: "Maximum content size limit exceeded"})
	case !slices.Contains(strings.Fields(".flac .mp3 .mp4 .mpeg .mpga .m4a .ogg .wav .webm"), path.Ext(name)) || !bytes.HasPrefix(data, []byte(ogg)):
		refuse(w, Fault{Status: 400, Text: "Invalid file format"})
	case model+r.FormValue("model") == "":
		refuse(w, Fault{Status: 400, Text: "you must provide a model parameter"})
	default:
		answer(w, Object{"text": string(data[len(ogg):])})
	}
}

// Pages returns the text of each Notion page, a line for each block, as in "heading_2: Title".
func (s *Server) Pages() []string { return locked(s, func() []string { return slices.Clone(s.pages) }) }

func (s *Server) notion(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Parent struct {
			Page string `json:"page_id"`
		}
		Children []map[string]struct {
			Rich []struct{ Text struct{ Content string } } `json:"rich_text"`
		}
	}
	valid := json.NewDecoder(http.MaxBytesReader(w, r.Body, 500_000)).Decode(&in) == nil && len(in.Children) <= 100
	var text strings.Builder
	for _, block := range in.Children {
		for kind, content := range block {
			text.WriteString(kind + ": ")
			for _, item := range content.Rich {
				valid = valid && units(item.Text.Content) <= 2000 && len(content.Rich) <= 100
				text.WriteString(item.Text.Content)
			}
			text.WriteString("\n")
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	page, _ := strconv.Atoi(r.PathValue("page")) // none, for a new page
	switch {
	case r.Header.Get("Authorization") != "Bearer "+NotionKey:
		refuse(w, Fault{Status: 401, Text: "API token is invalid."})
	case !valid || r.Header.Get("Notion-Version") == "":
		refuse(w, Fault{Status: 400, Text: "body failed validation"})
	case page > 0 && page <= len(s.pages):
		s.pages[page-1] += text.String()
		answer(w, Object{})
	case in.Parent.Page != Parent:
		refuse(w, Fault{Status: 404, Text: "Could not find page. Make sure the relevant pages are shared with your integration."})
	default:
		s.pages = append(s.pages, text.String())
		answer(w, Object{"id": fmt.Sprint(len(s.pages)), "url": fmt.Sprint("https://notion.example/", len(s.pages))})
	}
}
