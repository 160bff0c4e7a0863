package memory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
)

// rule stands above and below a header.
const rule = "---"

// String is the fact as a file.
func (f Fact) String() string {
	lines := []string{rule}
	if f.undescribed {
		f.Description = ""
	}
	for _, field := range [][2]string{{"name", f.Name}, {"description", f.Description}, {"type", f.Type}, {"role", f.Role}} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+quote(field[1]))
		}
	}
	return strings.TrimSpace(strings.Join(slices.Concat(lines, f.extra, []string{rule, "", f.Body}), "\n")) + "\n"
}

// parse never fails. The header has the look of YAML front matter, but is read line by line: a YAML
// parser refuses all of it for one slip, such as a colon in the description.
func parse(name, text string) Fact {
	var f Fact
	header, body := f.split(strings.Split(strings.TrimSpace(text), "\n"))
	var stray []string
	fields := map[string]*string{"name": &f.Name, "description": &f.Description, "type": &f.Type, "role": &f.Role}
	for len(header) > 0 {
		n := 1
		for n < len(header) && continues(header[n]) {
			n++
		}
		key, value := cutField(strings.Join(header[:n], " "))
		switch field, first := fields[key], strings.TrimSpace(header[0]); {
		case first == "":
			n = 1
		case key == "" && first[0] != '#' && (first[0] == '-' || !strings.Contains(first+" ", ": ")): // YAML's keys may have any letters, and spaces
			f.flaws = append(f.flaws, fmt.Sprintf("%q in the header is not `key: value`", cli.Line(header[0], 60)))
			stray = append(stray, header[:n]...)
		case field == nil:
			f.extra = append(append(f.extra, first), header[1:n]...)
		case *field != "":
			f.flaws = append(f.flaws, "the header gives "+key+" twice")
		default:
			*field = unquote(value)
		}
		header = header[n:]
	}
	f.Body = strings.TrimSpace(strings.Join(append(stray, body...), "\n"))
	f.check(name)
	if f.Name, f.undescribed = name, f.Description == ""; f.undescribed {
		first, _, _ := strings.Cut(f.Body, "\n")
		f.Description = cli.Line(strings.TrimLeft(first, "# "), MaxDescription)
	}
	return f
}

// split finds the header. One that is never closed ends at the first line that is no field.
func (f *Fact) split(lines []string) (header, body []string) {
	isRule := func(line string) bool { return strings.TrimRight(line, " \t") == rule }
	if !isRule(lines[0]) {
		f.flaws = append(f.flaws, "it has no header")
		return nil, lines
	}
	lines = lines[1:]
	if end := slices.IndexFunc(lines, isRule); end >= 0 {
		return lines[:end], lines[end+1:]
	}
	f.flaws = append(f.flaws, "the header has no closing "+rule)
	for i, line := range lines {
		if key, _ := cutField(line); key == "" {
			return lines[:i], lines[i:]
		}
	}
	return lines, nil
}

// check notes what the fields lack, unless the header's form is wrong, which explains that.
func (f *Fact) check(name string) {
	if len(f.flaws) > 0 {
		return
	}
	for _, field := range [][2]string{{"description", f.Description}, {"type", f.Type}, {"role", f.Role}} {
		if field[1] == "" {
			f.flaws = append(f.flaws, "the header has no "+field[0])
		}
	}
	if f.Name != "" && norm.NFC.String(f.Name) != norm.NFC.String(name) {
		f.flaws = append(f.flaws, fmt.Sprintf("the header's name, %q, is not the file's", cli.Line(f.Name, 64)))
	}
	if len([]rune(f.Description)) > MaxDescription {
		f.flaws = append(f.flaws, fmt.Sprintf("the description is over %d characters", MaxDescription))
	}
}

func continues(line string) bool { return line == "" || strings.ContainsAny(line[:1], " \t-") }

// cutField reads `key: value`. The key is "" for any other line.
func cutField(line string) (key, value string) {
	key, value, ok := strings.Cut(line, ":")
	if key = strings.TrimSpace(key); !ok || !home.ValidName(key) {
		return "", ""
	}
	return strings.ToLower(key), strings.Join(strings.Fields(value), " ")
}

// quote keeps a header valid YAML, for the editors that read it so.
func quote(value string) string {
	if strings.ContainsAny(value[:1], "\"'>|[]{}&*!%@`,?-") || strings.ContainsAny(value, ":#") {
		return strconv.Quote(value)
	}
	return value
}

// unquote reads YAML's forms of one value: quoted, folded, before a comment, or alone in a list, as
// Obsidian's properties may have it. A # that touches a word, as in "bug #12", is text.
func unquote(value string) string {
	switch first, rest, _ := strings.Cut(value, " "); first {
	case ">", ">-", ">+", "|", "|-", "|+":
		return rest
	case "-":
		value = rest
	}
	if quoted, err := strconv.QuotedPrefix(value); err == nil && value[0] == '"' && uncomment(value[len(quoted):]) == "" {
		value, _ = strconv.Unquote(quoted) // it has just been checked
		return value
	}
	if end := strings.LastIndexByte(value, '\''); end > 0 && value[0] == '\'' && uncomment(value[end+1:]) == "" {
		return strings.ReplaceAll(value[1:end], "''", "'")
	}
	if value = uncomment(value); home.ValidName(strings.Trim(value, "[]")) {
		return strings.Trim(value, "[]")
	}
	return value
}

func uncomment(value string) string {
	value, _, _ = strings.Cut(" "+value, " # ")
	return strings.TrimSpace(value)
}
