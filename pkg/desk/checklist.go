package desk

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

// A checklist reads Markdown. Each item with a box is a task, and a part of the item that it is
// indented under; other text under an item is its body. It goes by indentation alone, as people
// do: Markdown's own rules would take an item that is indented too far for code.
type checklist struct {
	isRole func(string) bool
	lines  []Line
	bodies [][]string
	// above holds the items that the next line may belong to, outermost first.
	above   []listItem
	section string
	// closer ends the code block or the comment that began at the line opened.
	closer string
	opened int
	// afterText means that the last line was an item's text, which an unindented line continues.
	afterText bool
}

type listItem struct{ index, indent int }

func (c *checklist) read(number int, raw []byte) error {
	line := strings.TrimRightFunc(string(raw), unicode.IsSpace)
	for strings.HasPrefix(line, ">") { // a quoted list is no part of the item before it
		line = strings.TrimPrefix(line[1:], " ")
	}
	indent, text := indentation(line)
	wraps := c.afterText
	c.afterText = false
	switch {
	case c.closer == "-->":
		if strings.Contains(text, c.closer) {
			c.closer = ""
		}
		return nil
	case c.closer != "":
		if strings.HasPrefix(text, c.closer) && strings.Trim(text, c.closer) == "" {
			c.closer = ""
		}
		c.addText(line)
		return nil
	case text == "":
		c.addText("")
		return nil
	case strings.HasPrefix(text, "<!--"):
		_, after, closed := strings.Cut(text, "-->")
		if !closed {
			c.closer, c.opened = "-->", number
		}
		if text = strings.TrimSpace(after); text == "" {
			return nil
		}
	}
	rest, bulleted := cutBullet(text)
	status, title, boxed := cutBox(rest)
	if mark, _, closed := strings.Cut(rest, "] "); bulleted && !boxed && closed && strings.HasPrefix(mark, "[") && utf8.RuneCountInString(mark) <= 3 {
		cli.Warn("crew-board", fmt.Errorf("line %d: %q is no task; write [ ], [x] or [-] to make it one", number, mark+"]"))
	}
	boxed = boxed && (bulleted || !strings.HasPrefix(text, "[]") || strings.HasPrefix(text, "[] ")) // not []string
	heading := indent == 0 && strings.HasPrefix(strings.TrimLeft(text, "#"), " ")
	fence := rest[:len(rest)-len(strings.TrimLeft(rest, "`~"))]
	if len(fence) >= 3 && !strings.Contains(rest[len(fence):], fence) {
		c.closer, c.opened = fence, number
	}
	if !wraps || bulleted || boxed || heading || c.closer != "" || strings.Trim(text, "-=*_") == "" {
		for len(c.above) > 0 && c.above[len(c.above)-1].indent >= indent {
			c.above = c.above[:len(c.above)-1]
		}
	}
	switch {
	case heading:
		c.section = strings.TrimLeft(text, "# ")
	case !boxed:
		c.addText(line)
	case title != "": // an empty box is a template's
		c.addItem(Line{Title: title, Status: status, number: number}, indent)
	}
	c.afterText = len(c.above) > 0 && c.closer == ""
	return nil
}

func (c *checklist) addItem(l Line, indent int) {
	l.ID = Ref(fmt.Sprint("line ", l.number))
	if words := strings.Fields(l.Title); len(words) > 1 {
		if name, tagged := strings.CutPrefix(words[len(words)-1], "@"); tagged && c.isRole(name) {
			l.Role, l.Title = name, strings.TrimSpace(strings.TrimSuffix(l.Title, "@"+name))
		}
	}
	if l.Status == "" && strings.HasPrefix(l.Title, "~~") && strings.Index(l.Title[2:], "~~") == len(l.Title)-4 {
		l.Status = task.Cancelled
	}
	if len(c.above) > 0 {
		parent := c.lines[c.above[len(c.above)-1].index]
		if l.Epic = parent.ID; l.Role == "" {
			l.Role = parent.Role
		}
		if l.Status == "" && parent.Status == task.Cancelled { // as `crew-board cancel` ends the parts
			l.Status = task.Cancelled
		}
	}
	if c.section != "" {
		l.Body = "Listed under: " + task.Clip(c.section, maxTitle)
	}
	c.above = append(c.above, listItem{len(c.lines), indent})
	c.lines, c.bodies = append(c.lines, l), append(c.bodies, nil)
}

// addText adds a line to the innermost open item, without that item's own indentation.
func (c *checklist) addText(line string) {
	if len(c.above) == 0 {
		return
	}
	item := c.above[len(c.above)-1]
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	if indent, _ := indentation(line[:len(line)-len(text)]); text != "" {
		text = strings.Repeat(" ", max(0, indent-item.indent-len("- "))) + text
	}
	c.bodies[item.index] = append(c.bodies[item.index], text)
}

func (c *checklist) tasks() ([]Line, error) {
	switch {
	case c.closer != "":
		return nil, atLine(c.opened, fault.Usage("what starts here is never closed, and would hide the items after it; add %s", c.closer))
	case len(c.lines) == 0:
		return nil, atLine(1, fault.Usage(`no tasks found; give checklist items such as "- [ ] Add a page", or one JSON object a line`))
	}
	for i, body := range c.bodies {
		c.lines[i].Body = strings.TrimSpace(strings.Join(body, "\n")) + "\n\n" + c.lines[i].Body
	}
	return c.lines, nil
}

// indentation measures what comes before a line's text, which includes a quotation's marks.
func indentation(line string) (width int, text string) {
	for i, r := range line {
		switch {
		case r == '\t':
			width += 4 - width%4
		case unicode.IsSpace(r) || r == '>':
			width++
		default:
			return width, line[i:]
		}
	}
	return width, ""
}

func cutBullet(text string) (rest string, ok bool) {
	rest, marks := strings.TrimLeft(text, "0123456789"), ".)"
	if rest == text {
		marks = "-*+•–"
	}
	for _, mark := range marks {
		if after, found := strings.CutPrefix(rest, string(mark)); found {
			rest = strings.TrimLeftFunc(after, unicode.IsSpace)
			return rest, rest != after
		}
	}
	return text, false
}

// cutBox knows GitHub's boxes, and those that editors add for work that is begun or dropped.
// The status of an open item is "".
func cutBox(text string) (status task.Status, title string, ok bool) {
	inside, opened := strings.CutPrefix(text, "[")
	mark, title, closed := strings.Cut(inside, "]")
	mark = strings.TrimSpace(mark)
	if !opened || !closed || mark != "" && title != "" && strings.ContainsAny(title[:1], "([:") { // a link
		return "", "", false
	}
	switch mark {
	case "", "/", ">", "?", "!":
	case "x", "X", "✓", "✔":
		status = task.Done
	case "-", "~":
		status = task.Cancelled
	default:
		return "", "", false
	}
	return status, strings.TrimSpace(title), true
}
