// Package web makes the crew's HTML: the dashboard's pages, and the report as one file.
//
// It only reads, and opens the board for no longer than one page takes. It speaks no HTTP, so that
// crew-report links none; crew-web puts the guards in front. Whatever an agent wrote reaches a page
// through html/template alone, and charts are SVG with no inline style, so a page needs nothing but
// the two files in assets.
package web

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/report"
	"nightcrew/pkg/world"
)

//go:embed assets
var assets embed.FS

// ErrNoPage means that a name is not that of a page.
var ErrNoPage = errors.New("there is no such page")

// Usual is how far back a report or a page looks, unless it is told.
const Usual = "24h"

// templates parses the pages. link gives the address of a "task" or a "run", or "" if it has none.
func templates(link func(kind string, id int64) string) (*template.Template, error) {
	commands := regexp.MustCompile("`crew[- ][^`]*`")
	return template.New("").Funcs(template.FuncMap{
		"link": link, "clock": report.Clock, "outcome": report.Outcome, "line": cli.Line,
		"percent": report.Percent, "tone": tone, "words": strings.Fields,
		"spans": func(text string) (spans []struct{ Text, Command string }) { // sets the commands that a claim names apart from the rest
			named := append(commands.FindAllString(text, -1), "")
			for i, plain := range commands.Split(text, -1) {
				spans = append(spans, struct{ Text, Command string }{plain, strings.Trim(named[i], "`")})
			}
			return spans
		},
		"ago": func(t time.Time) string { return report.Brief(max(world.Now().Sub(t), 0).Round(time.Second).Seconds()) },
	}).ParseFS(assets, "assets/*.html")
}

// A Site is the dashboard of one home.
type Site struct {
	home  home.Home
	pages *template.Template
}

// New prepares the dashboard, and opens nothing.
func New(h home.Home) (*Site, error) {
	pages, err := templates(func(kind string, id int64) string { return fmt.Sprint(kind, "?id=", id) })
	return &Site{h, pages}, err
}

// A visit is the making of one page.
type visit struct {
	crew  *home.Crew
	board *board.Board
	query url.Values
	since time.Time
	// Page names the template, and Body is its data. Span is since as it was typed.
	Page, Title, Span string
	Body              any
	// Still is set for a page that will not change.
	Still bool
}

// Answer returns what lies under a name, with its media type. All names lie side by side and all
// links are relative, so the site works below any path.
func (s *Site) Answer(name string, query url.Values) (body []byte, mediaType string, err error) {
	if mediaType, ok := map[string]string{"style.css": "text/css", "live.js": "text/javascript"}[name]; ok {
		body, err = assets.ReadFile("assets/" + name)
		return body, mediaType, err
	}
	v := &visit{Page: cmp.Or(name, "night"), Span: cmp.Or(query.Get("since"), Usual), query: query}
	read, ok := map[string]func() error{
		"night": v.night, "board": v.tasks, "cost": v.cost, "health": v.health, "task": v.task, "run": v.run, "metrics": nil,
	}[v.Page]
	if !ok {
		return nil, "", ErrNoPage
	}
	if v.since, err = cli.Past(v.Span, world.Now()); err != nil {
		return nil, "", err
	}
	if v.crew, err = s.home.Crew(); err != nil {
		return nil, "", err
	}
	if v.board, err = board.Open(s.home); err != nil {
		return nil, "", err
	}
	defer v.board.Close()
	var out bytes.Buffer
	if v.Page == "metrics" {
		err = metrics(&out, v.crew, v.board)
		return out.Bytes(), "text/plain; version=0.0.4", err
	}
	if err = read(); err == nil {
		err = s.pages.ExecuteTemplate(&out, "dashboard", v)
	}
	return out.Bytes(), "text/html", err
}
