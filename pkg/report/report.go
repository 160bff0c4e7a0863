// Package report tells people what the board knows: a task's story, the crew's status, a run's
// logs, and the progress of a shift. It changes nothing, and all of it is computed by code.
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

func clock(t time.Time) string { return t.Local().Format(time.Stamp) }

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
