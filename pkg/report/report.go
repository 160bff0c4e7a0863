// Package report tells people what the board knows: a task's story, the crew's status, a run's
// logs, the progress of a shift, the night's report and its cost. It changes nothing, and all of it
// is computed by code, from running totals and bounded lists. crew-board links it, so it holds no
// template: HTML is package web's.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"nightcrew/pkg/cli"
)

// A page prints lines that are safe for a terminal, and keeps the first error.
type page struct {
	w   io.Writer
	err error
}

func (p *page) say(format string, a ...any) {
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.w, strings.TrimRight(cli.Printable(fmt.Sprintf(format, a...)), " "))
	}
}

// block prints text under a heading, indented so that it cannot pass for the report's own lines.
func (p *page) block(heading, text string) {
	if text != "" {
		p.say("\n%s\n    %s", heading, strings.ReplaceAll(text, "\n", "\n    "))
	}
}

// Clock is a moment as people are shown it.
func Clock(t time.Time) string { return t.Local().Format(time.Stamp) }

// Brief is a number of seconds to the precision that matters: 40s, 12m30s, 3h05m.
func Brief(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Hour {
		return span(d).String()
	}
	minutes := int(d.Round(time.Minute).Minutes())
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}

func span(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
