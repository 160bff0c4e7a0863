package report

import (
	"fmt"
	"io"
	"strings"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/task"
)

// A Claim is one line of a report. Its text may quote agents, and is never markup.
type Claim struct {
	Text     string
	Evidence []Evidence
}

// Evidence is a command that shows what a claim rests on. Where that is a task's story or a run's
// log, a page links to it under Label.
type Evidence struct {
	Command, Label string
	Task, Run      int64
}

// Target is the "task" or the "run" that the evidence shows. The id is zero if it is neither.
func (e Evidence) Target() (kind string, id int64) {
	if e.Task != 0 {
		return "task", e.Task
	}
	return "run", e.Run
}

func claim(format string, a ...any) Claim { return Claim{Text: fmt.Sprintf(format, a...)} }

func ofTask(id int64) Evidence {
	return Evidence{Command: fmt.Sprint("crew-board why ", id), Label: "story", Task: id}
}

func ofRun(label string, id int64) Evidence {
	return Evidence{Command: fmt.Sprint("crew logs ", id), Label: label, Run: id}
}

func about(t task.Task, text string) Claim {
	return Claim{fmt.Sprintf("task %d (%s) %s", t.ID, cli.Line(t.Title, 80), text), []Evidence{ofTask(t.ID)}}
}

func texts(claims []Claim) string {
	var lines []string
	for _, c := range claims {
		lines = append(lines, c.Text)
	}
	return strings.Join(lines, "\n")
}

// A Section is a heading and its claims. More counts those that are left out.
type Section struct {
	Heading string
	Claims  []Claim
	More    int
}

// A Style is how a report is written as lines.
type Style struct {
	title, heading, evidence string
	escape                   func(string) string
	// most bounds the claims of a section, and cited the evidence of a claim.
	most, cited int
}

// Text is for a terminal or a mail.
func Text() Style {
	return Style{"%s", "\n%s", " [%s]", func(s string) string { return s }, shown * 10, 3}
}

// Markdown escapes whatever could begin markup, a link or a mention.
func Markdown() Style {
	return Style{"# %s\n", "\n## %s\n", " · `%s`", func(s string) string {
		var out strings.Builder
		for i, r := range s {
			if strings.ContainsRune("\\`*_[]<>&~|#@$!", r) || i == 0 && (r == '-' || r == '+') ||
				strings.HasPrefix(s[i:], "://") || r == '.' && strings.HasSuffix(s[:i], "www") {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
		return out.String()
	}, shown * 10, 3}
}

// Write prints the report.
func (n Night) Write(w io.Writer, style Style) error {
	p := page{w: w}
	p.say(style.title, n.Title())
	p.say("%s", style.escape(n.Headline()+". The board: "+n.Counts()+"."))
	for _, s := range n.Sections {
		p.say(style.heading, s.Heading)
		kept := min(len(s.Claims), style.most)
		for _, c := range s.Claims[:kept] {
			line := "- " + style.escape(cli.Line(c.Text, 500))
			for _, e := range c.Evidence[:min(len(c.Evidence), style.cited)] {
				line += fmt.Sprintf(style.evidence, e.Command)
			}
			p.say("%s", line)
		}
		if more := s.More + len(s.Claims) - kept; more > 0 {
			p.say("- and %d more", more)
		}
	}
	return p.err
}

// chatLimit leaves room for a subject and a path within the 4,096 characters of a chat message.
const chatLimit = 3500

// Short is the report as text, with as much of each section as fits into one message of a chat.
func (n Night) Short() string {
	style := Text()
	style.cited = 1
	for style.most = 8; ; style.most-- {
		var text strings.Builder
		_ = n.Write(&text, style) // a Builder never fails
		if text.Len() <= chatLimit || style.most == 0 {
			return text.String()
		}
	}
}
