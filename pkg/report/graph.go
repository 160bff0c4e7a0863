package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/board"
	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

// A Graph is tasks by their ids. Only the edges among them are drawn.
type Graph map[int64]task.Task

// GraphOf reads the tasks that f chooses, or with a root that task and all that it needs. It
// refuses more than most, unless that is zero.
func GraphOf(b *board.Board, f board.Filter, root int64, most int) (Graph, error) {
	var queue []task.Task
	var err error
	if root != 0 {
		queue = make([]task.Task, 1)
		queue[0], err = b.Task(root)
	} else {
		if most > 0 {
			f.Limit = most + 1
		}
		queue, err = board.Collect(b.Tasks(f))
	}
	g := Graph{}
	for ; err == nil && len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if _, seen := g[t.ID]; !seen && root != 0 {
			var needs []task.Task
			needs, err = b.Needs(t.ID, 0)
			queue = append(queue, needs...)
		}
		g[t.ID] = t
		if most > 0 && len(g) > most {
			return nil, fault.Usage("the graph has more than %d tasks; name one task or a --project, or raise --limit", most)
		}
	}
	return g, err
}

// A language is the formats of a graph's lines. A node has an id, a label and a colour.
type language struct {
	open, node, after, part, end string
	escape                       func(rune) string
}

// Write prints the graph in "mermaid" or "dot".
func (g Graph) Write(w io.Writer, format string) error {
	l, known := map[string]language{
		"mermaid": {
			"flowchart LR", "  t%d[\"%s\"]\n  style t%[1]d fill:%[3]s,color:#000", "  t%d --> t%d", "  t%d -.-> t%d", "",
			func(r rune) string { return fmt.Sprintf("#%d;", r) },
		},
		"dot": {
			"digraph board {\n  rankdir=LR; node [shape=box, style=filled];", "  t%d [label=\"%s\", fillcolor=\"%s\"];", "  t%d -> t%d;", "  t%d -> t%d [style=dotted];", "}",
			func(r rune) string { return strings.NewReplacer(`"`, `\"`, `\`, `\\`, "&", "&amp;").Replace(string(r)) },
		},
	}[format]
	if !known {
		return fault.Usage("no format %q; use mermaid or dot", format)
	}
	colours := map[task.Status]string{
		task.Open: "#ffffff", task.Running: "#bfdbfe", task.Review: "#ddd6fe", task.Landing: "#ddd6fe",
		task.Blocked: "#fecaca", task.Done: "#bbf7d0", task.Cancelled: "#e5e7eb",
	}
	p, ids := page{w: w}, slices.Sorted(maps.Keys(g))
	p.say("%s", l.open)
	for _, id := range ids {
		p.say(l.node, id, l.label(g[id]), colours[g[id].Status])
	}
	for _, id := range ids {
		for _, before := range g[id].After {
			if g[before].ID != 0 {
				p.say(l.after, before, id)
			}
		}
		if epic := g[id].Epic; g[epic].ID != 0 {
			p.say(l.part, id, epic)
		}
	}
	if l.end != "" {
		p.say("%s", l.end)
	}
	return p.err
}

func (l language) label(t task.Task) string {
	var label strings.Builder
	for _, r := range fmt.Sprintf("%d %s (%s, %s)", t.ID, cli.Line(t.Title, 60), t.Role, t.Status) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" (),.-/'", r) {
			label.WriteRune(r)
		} else {
			label.WriteString(l.escape(r))
		}
	}
	return label.String()
}
