package test

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"nightcrew/packaging/manual"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/health"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/report"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// agree reports what only the code has, and what only the manual has.
func agree(t *testing.T, what string, code, documented []string) {
	t.Helper()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(code, documented)))) {
		if !slices.Contains(documented, name) {
			t.Errorf("the manual lacks the %s %s", what, name)
		} else if !slices.Contains(code, name) {
			t.Errorf("the manual has the %s %s, which the code lacks", what, name)
		}
	}
}

// toolkit maps the words that call a command to what its --help says.
type toolkit map[string]manual.Command

func readToolkit(t *testing.T) toolkit {
	all := toolkit{}
	for _, dir := range matching(t, "cmd/*") {
		program, err := manual.Read(filepath.Join(crewtest.Programs(t), path.Base(dir)))
		noError(t, err)
		for c := range program.All() {
			all[c.Path] = c
		}
	}
	return all
}

var (
	quoted    = regexp.MustCompile(`"[^"]*"|'[^']*'| -- .*| #.*`)
	flagWord  = regexp.MustCompile(`(?:^|[ \[])(--?[a-z][a-z-]*)`)
	verbWord  = regexp.MustCompile(`^[a-z][a-z-]*$`)
	ourPrefix = regexp.MustCompile(`^crew-[a-z]+$|^[a-z]+-wrap$`)
)

// called returns the command that words call, which is the zero one if they are not for the toolkit.
func (k toolkit) called(words []string) (c manual.Command, exists bool) {
	if len(words) > 1 && words[0] == "crew" && k["crew "+words[1]].Path == "" && verbWord.MatchString(words[1]) {
		words = append([]string{"crew-" + words[1]}, words[2:]...)
	}
	c, exists = k[words[0]]
	if !exists { // installations also have dispatch as crew-dispatch, and so on
		c, exists = k[strings.TrimPrefix(words[0], "crew-")]
	}
	if len(c.Commands) > 0 && len(words) > 1 && verbWord.MatchString(words[1]) {
		c, exists = k[words[0]+" "+words[1]]
		return c, exists
	}
	return c, exists || !ourPrefix.MatchString(words[0])
}

func hasFlag(name string, commands ...manual.Command) bool {
	return slices.ContainsFunc(commands, func(c manual.Command) bool {
		return slices.ContainsFunc(c.Flags, func(f manual.Flag) bool { return slices.Contains(f.Names, name) })
	})
}

func TestManualCommandsExist(t *testing.T) {
	t.Parallel()
	k := readToolkit(t)
	unmentioned := maps.Clone(k)
	var makefiles string
	for _, name := range matching(t, "Makefile", "packaging/*.mk") {
		text, err := fs.ReadFile(tree, name)
		noError(t, err)
		makefiles += string(text)
	}
	for _, p := range append(manualPages(t), readPages(t, "agents/*/SYSTEM.md", "agents/specialists/*/SYSTEM.md")...) {
		inManual := !strings.HasPrefix(p.name, "agents/")
		for _, b := range p.blocks {
			for _, line := range b.commands() {
				p.spans = append(p.spans, span{text: line})
			}
		}
		for _, s := range p.spans {
			if _, ofVerbs := k[s.head]; ofVerbs {
				s.text = s.head + " " + s.text
			}
			for call := range strings.FieldsFuncSeq(quoted.ReplaceAllString(s.text, ""), func(r rune) bool { return strings.ContainsRune("|&;(", r) }) {
				words := append(strings.Fields(call), "")
				c, exists := k.called(words)
				if !exists || inManual && words[0] == "make" && !strings.Contains(makefiles, "\n"+words[1]+":") {
					t.Errorf("%s: there is no such command as `%s`", p.name, s.text)
				}
				if inManual {
					delete(unmentioned, c.Path)
					delete(unmentioned, strings.Split(c.Path, " ")[0])
				}
				takers := []manual.Command{c}
				if c.Path == "" && strings.HasPrefix(s.text, "--") { // a flag alone may be any command's
					takers = slices.Collect(maps.Values(k))
				} else if c.Path == "" {
					continue
				}
				for _, flag := range flagWord.FindAllStringSubmatch(call, -1) {
					if !hasFlag(flag[1], takers...) {
						t.Errorf("%s: `%s`: there is no such flag as %s", p.name, s.text, flag[1])
					}
				}
			}
		}
	}
	for name := range unmentioned {
		t.Errorf("the manual lacks the command %s", name)
	}
}

var capital = regexp.MustCompile(`(.)([A-Z])`)

// keys lists the keys of a type under a tag, each after prefix. A table's own name is NAME.
func keys(of reflect.Type, tag, prefix string) (all []string) {
	for f := range of.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get(tag), ",")
		if tag == "toml" && name == "-" { // it is filled in from a key of its own name
			name = ""
		}
		key, kind := prefix+cmp.Or(name, strings.ToLower(capital.ReplaceAllString(f.Name, "${1}_$2"))), f.Type
		if kind.Kind() == reflect.Map && kind.Elem().Kind() == reflect.Struct {
			key, kind = key+".NAME", kind.Elem()
		} else if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		switch {
		case name == "-" || name == "" && f.Name == "Name" || !f.IsExported():
		case f.Anonymous:
			all = append(all, keys(kind, tag, prefix)...)
		case tag == "toml" && kind.Kind() == reflect.Struct && kind != reflect.TypeFor[home.Duration]():
			all = append(all, keys(kind, tag, key+".")...)
		default:
			all = append(all, key)
		}
	}
	return all
}

// keysIn lists those of the known keys that a decoded table sets.
func keysIn(table map[string]any, prefix string, known []string) (set []string) {
	for name, value := range table {
		if slices.Contains(known, prefix+name) {
			set = append(set, prefix+name)
		} else if inner, ok := value.(map[string]any); ok {
			set = slices.Concat(set, keysIn(inner, prefix+name+".", known), keysIn(inner, prefix+"NAME.", known))
		}
	}
	return set
}

// A key is documented by a table headed "Key of" its file or its [table], by an example, or by its full name.
func TestManualHasEveryKey(t *testing.T) {
	t.Parallel()
	code := slices.Concat(
		keys(reflect.TypeFor[home.Settings](), "toml", "crew.toml "),
		keys(reflect.TypeFor[home.Role](), "toml", "agent.toml "), keys(reflect.TypeFor[loop.Settings](), "toml", "loop.toml "))
	dotted := regexp.MustCompile(`^(budget|claude|codex|chief|chat\.(listen|speak|notion)|limits)\.[a-z_]+$`)
	var documented []string
	for _, p := range manualPages(t) {
		for _, b := range p.blocks {
			var table map[string]any
			if b.language == "toml" && toml.Unmarshal([]byte(b.text), &table) == nil { // TestManualSettingsLoad refuses the rest
				documented = append(documented, keysIn(table, path.Base(b.file())+" ", code)...)
			}
		}
		for _, s := range p.spans {
			if full := "crew.toml " + s.text; dotted.MatchString(s.text) || strings.Contains(s.text, ".") && slices.Contains(code, full) {
				documented = append(documented, full)
			}
			places, ok := strings.CutPrefix(s.head, "Key of ")
			for place := range strings.SplitSeq(places, ", ") {
				key := place + " " + s.text
				if strings.HasPrefix(place, "[") {
					key = "crew.toml " + strings.Trim(place, "[]") + "." + s.text
				}
				if isTable := slices.ContainsFunc(code, func(k string) bool { return strings.HasPrefix(k, key+".") }); ok && !isTable {
					documented = append(documented, key)
				}
			}
		}
	}
	agree(t, "key of", code, documented)
}

// A shape such as {key, cause, fix} lists fields of one JSON object.
func TestManualShapesAreRealTypes(t *testing.T) {
	t.Parallel()
	shape := regexp.MustCompile(`^\{(\w+(?:, \w+)+)}$`)
	types := []any{desk.Line{}, health.Finding{}, report.Pause{}, task.Hold{}, task.Pick{}, world.Withheld{}, task.Intent{}}
	for _, p := range manualPages(t) {
		for _, s := range p.spans {
			named := shape.FindStringSubmatch(s.text)
			if named != nil && !slices.ContainsFunc(types, func(value any) bool {
				has := keys(reflect.TypeOf(value), "json", "")
				return !slices.ContainsFunc(strings.Split(named[1], ", "), func(field string) bool { return !slices.Contains(has, field) })
			}) {
				t.Errorf("%s: no type has the fields %s", p.name, s.text)
			}
		}
	}
}

func TestManualShowsTheArchitecture(t *testing.T) {
	t.Parallel()
	var listed []string
	source, err := fs.ReadFile(tree, "docs/architecture.md")
	noError(t, err)
	_, rows, _ := strings.Cut(string(source), "| Layer |")
	for _, row := range strings.Split(rows, "\n")[2 : 2+len(layers)] {
		var names []string
		for _, s := range parsePage("", []byte(row)).spans {
			names = append(names, s.text)
		}
		listed = append(listed, strings.Join(slices.Sorted(slices.Values(names)), " "))
	}
	for i, layer := range layers {
		if want := strings.Join(slices.Sorted(slices.Values(layer)), " "); listed[i] != want {
			t.Errorf("layer %d has %s; the page says %s", i+1, want, listed[i])
		}
	}
	for _, named := range regexp.MustCompile("`([a-z]+)(?:\\.[A-Z]\\w+)*\\.([A-Z]\\w+)`").FindAllStringSubmatch(string(source), -1) {
		spelled(t, "pkg/"+named[1]+"/*.go", `(?m)^(?:func |func \(.*?\) |type |\t)(`+named[2]+`)\b`)
	}
}
