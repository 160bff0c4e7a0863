package manual

import (
	"bytes"
	"embed"
	"slices"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"join":  strings.Join,
	"upper": strings.ToUpper,
	"roff":  roff,
	"prose": prose,
	// Each of these escapes text for one kind of place in a shell's script.
	"ident":   strings.NewReplacer("-", "_", " ", "__").Replace,
	"zsh":     strings.NewReplacer(`'`, `'\''`, `\`, `\\`, `[`, `\[`, `]`, `\]`, `:`, `\:`).Replace,
	"fish":    strings.NewReplacer(`'`, `\'`, `\`, `\\`).Replace,
	"fishopt": fishOption,
}).ParseFS(files, "*.tmpl"))

func render(name string, data any) ([]byte, error) {
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, name+".tmpl", data)
	return text.Bytes(), err
}

// Completion is the script for a shell: bash, zsh or fish.
func (c Command) Completion(shell string) ([]byte, error) { return render(shell, c) }

// Page is the man page of a program with its subcommands. It refers to the others of the programs.
func (c Command) Page(version string, programs []string) ([]byte, error) {
	others := slices.DeleteFunc(slices.Clone(programs), func(name string) bool { return name == c.Path })
	return render("man", struct {
		Command
		Version string
		Others  []string
	}{c, version, others})
}

// roffEscapes keeps groff from turning what is to be typed into typographic quotes and hyphens.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`)

func roff(text string) string {
	if strings.HasPrefix(text, ".") {
		return `\&` + roffEscapes.Replace(text)
	}
	return roffEscapes.Replace(text)
}

// prose sets a description: text is filled, and each run of indented lines is kept as it is.
func prose(description string) string {
	var lines []string
	margin := ""
	for line := range strings.SplitSeq(description+"\n", "\n") {
		own := line[:len(line)-len(strings.TrimLeft(line, " "))]
		if margin == "" && own != "" {
			margin, lines = own, append(lines, ".RS 4", ".EX")
		} else if margin != "" && own == "" {
			margin, lines = "", append(lines, ".EE", ".RE")
		}
		if line == "" {
			line = ".PP"
		} else {
			line = roff(strings.TrimPrefix(line, margin))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines[:len(lines)-1], "\n")
}

func fishOption(name string) string {
	if long, ok := strings.CutPrefix(name, "--"); ok {
		return "-l " + long
	}
	return "-s " + name[1:]
}
