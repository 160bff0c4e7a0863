package web

import (
	"bytes"
	"fmt"
	"html/template"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/home"
	"nightcrew/pkg/report"
)

// exhibitLimit is how much of the end of a log a file's evidence is taken from.
const exhibitLimit = 4 << 10

// An exhibit is a piece of evidence, copied into the file.
type exhibit struct{ ID, Command, Text string }

// File is the report as one HTML file, which holds the evidence that it links to and loads nothing.
func File(h home.Home, b *board.Board, r report.Night) ([]byte, error) {
	style, err := assets.ReadFile("assets/style.css")
	if err != nil {
		return nil, err
	}
	page := struct {
		Night    night
		Style    template.CSS
		Exhibits []exhibit
	}{Style: template.CSS(style)}
	if page.Night, err = chartsOf(b, r); err != nil {
		return nil, err
	}
	anchors := map[string]string{}
	for _, s := range r.Sections {
		for _, c := range s.Claims {
			for _, e := range c.Evidence {
				kind, n := e.Target()
				id := fmt.Sprint(kind, "-", n)
				if n == 0 || anchors[id] != "" {
					continue
				}
				text, err := copyOf(h, b, e)
				if err != nil {
					return nil, err
				}
				anchors[id], page.Exhibits = "#"+id, append(page.Exhibits, exhibit{id, e.Command, text})
			}
		}
	}
	pages, err := templates(func(kind string, id int64) string { return anchors[fmt.Sprint(kind, "-", id)] })
	var out bytes.Buffer
	if err == nil {
		err = pages.ExecuteTemplate(&out, "file", page)
	}
	return out.Bytes(), err
}

// copyOf is a task's story, or how a run ended with its verdict or the end of its logs.
func copyOf(h home.Home, b *board.Board, e report.Evidence) (string, error) {
	var text strings.Builder
	if e.Task != 0 {
		why, err := report.WhyOf(h, b, e.Task)
		if err == nil {
			err = why.Print(&text)
		}
		return text.String(), err
	}
	r, err := b.Run(e.Run)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(&text, "%s: %s\n", r.Name(), report.Outcome(r))
	if r.Verdict != nil {
		return text.String() + "\n" + r.Verdict.Text, nil
	}
	logs, err := report.Tails(h, r, exhibitLimit)
	for _, log := range logs {
		fmt.Fprintf(&text, "\n== %s\n%s", log.Name, log.Text)
	}
	return text.String(), err
}
