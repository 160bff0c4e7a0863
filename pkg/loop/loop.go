// Package loop reads a crew's scheduled loops, and keeps what they remember.
//
// A firing has two stages. The precheck is a chore: it prints the work, or nothing. Work becomes a
// keyed task, and no firing starts while that is unfinished. Each run changes a copy of the state
// folder, named after it; the transaction that ends a good firing names that copy in the loop's
// Record, and whoever comes next puts it in place (state.go). So a kill at any point keeps all of
// a firing's changes or none. Package run carries the stages out, and dispatch schedules them.
package loop

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// The files in a loop's folder. Check is optional.
const (
	settingsFile = "loop.toml"
	Precheck     = "precheck"
	promptFile   = "PROMPT.md"
	Check        = "check"
)

// Clerk is the shipped role that does a loop's work, unless the loop names another.
const Clerk = "clerk"

// MaxInput bounds a prompt, and what a precheck may print.
const MaxInput = 64 << 10

// Settings is loop.toml.
type Settings struct {
	Schedule string `toml:"schedule"`
	Timezone string `toml:"timezone"`
	Role     string `toml:"role"`
	// Quiet keeps the model's final text from being mailed to the owner.
	Quiet bool `toml:"quiet"`
	// ExpectWork is the longest that the loop may go without having done any work.
	ExpectWork home.Duration `toml:"expect_work"`
	// Repo is a checkout that is fast-forwarded first, and that the precheck starts in.
	Repo string `toml:"repo"`
	// Network says that the precheck needs it, so that a dry run cannot exercise that.
	Network bool `toml:"network"`
	// The rest is for the precheck and the check. The model has what its role has.
	Timeout  home.Duration     `toml:"timeout"`
	Env      map[string]string `toml:"env"`
	Secrets  []string          `toml:"secrets"`
	Writable []string          `toml:"writable"`
}

// A Loop is one folder under loops/, read and checked.
type Loop struct {
	Settings
	Name, Dir, Prompt string
	State             State
	when              schedule
}

// Names lists the loops in order. A folder whose name starts with a dot is none.
func Names(h home.Home) (names []string) {
	entries, _ := os.ReadDir(h.Path("loops")) // no folder, no loops
	for _, e := range entries {
		if !e.Type().IsRegular() && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names
}

// Load reads a loop, and checks that the crew has its role.
func Load(c *home.Crew, name string) (Loop, error) {
	if !slices.Contains(Names(c.Home), name) {
		return Loop{Name: name}, fault.Usage("no loop %q in %s; see `loop-wrap list`", name, c.Path("loops"))
	}
	l, err := Read(c.Home, name, c.Path("loops", name))
	if err == nil {
		err = l.CheckRole(c)
	}
	return l, err
}

// CheckRole refuses a role that the crew lacks, or that takes no tasks.
func (l Loop) CheckRole(c *home.Crew) error {
	if _, ok := c.Roles[l.Role]; !ok || l.Role == home.Chief || l.Role == home.Conductor {
		return fault.Config("%s: there is no role %q that takes tasks; set role to one, or run `crew init`, which adds %s",
			filepath.Join(l.Dir, settingsFile), l.Role, Clerk)
	}
	if leak := c.Leak(l.Secrets...); leak != "" {
		return fault.Config("%s: %s", filepath.Join(l.Dir, settingsFile), leak)
	}
	return nil
}

// Read reads the files of a loop from dir, wherever that is.
func Read(h home.Home, name, dir string) (l Loop, err error) {
	l = Loop{Name: name, Dir: dir, State: State(h.Path("state", name))}
	l.Role, l.Timeout.Duration = Clerk, 5*time.Minute
	if !home.ValidName(name) {
		return l, fault.Config("%s cannot be a loop's name; use letters, digits, - and _", dir)
	}
	file := filepath.Join(dir, settingsFile)
	if err := home.DecodeFile(file, &l.Settings); err != nil {
		return l, err
	}
	if l.when, err = parseSchedule(l.Schedule, l.Timezone); err != nil {
		return l, fault.Config("%s: %w", file, err)
	}
	if l.Timeout.Duration == 0 {
		return l, fault.Config(`%s: timeout must be above zero, such as "5m"`, file)
	}
	l.Repo = h.Resolve(l.Repo)
	for i, path := range l.Writable {
		l.Writable[i] = h.Resolve(path)
		if inside, err := filepath.Rel(l.Writable[i], l.Repo); err == nil && filepath.IsLocal(inside) {
			return l, fault.Config("%s: repo lies in the writable %s, so a script could set up the git that fetches it, outside the sandbox; narrow writable", file, path)
		}
	}
	_, missing := os.Stat(filepath.Join(dir, Precheck))
	if l.Prompt, err = home.ReadFile(filepath.Join(dir, promptFile)); cmp.Or(missing, err) != nil {
		return l, fault.Config("%w; a loop needs a %s and a %s", cmp.Or(missing, err), Precheck, promptFile)
	}
	if l.Prompt = strings.TrimSpace(l.Prompt); l.Prompt == "" || len(l.Prompt) > MaxInput {
		return l, fault.Config("%s is empty or over 64 KiB; say there what the model is to do", filepath.Join(dir, promptFile))
	}
	return l, lint(dir)
}

// recall matches a reference to the crew's memory, and not to a machine's.
var recall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)crew[- ]memory|\bmemory\.md|\bmemory/[\w-]+\.md|\[\[\w[\w-]*\]\]|\b(your|our|shared|team|team's|crew's|from|consult|search) memory\b`)
})

// lint refuses a prompt or a skill that counts on memory, which a loop's runs do not load.
func lint(dir string) error {
	for _, pattern := range []string{promptFile, "SKILL.md", "skills/[^.]*.md", "skills/*/[^.]*.md"} { // editors leave .#NAME.md
		names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a bad pattern
		for _, name := range names {
			text, err := home.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return fault.Config("%w", err)
			}
			if at := recall().FindStringIndex(text); at != nil {
				return fault.Config("%s:%d: %q refers to memory, which loops do not load; write the fact itself there",
					filepath.Join(dir, name), 1+strings.Count(text[:at[0]], "\n"), text[at[0]:at[1]])
			}
		}
	}
	return nil
}

// Script returns the command that runs one of the loop's scripts, or nil if there is no such file.
// One that was saved with a BOM or CRLF runs from a plain copy in temp.
func (l Loop) Script(name, temp string) ([]string, error) {
	path := filepath.Join(l.Dir, name)
	text, err := home.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && name == Check {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if raw, _ := os.ReadFile(path); string(raw) != text {
		if temp, err = os.MkdirTemp(temp, name); err == nil {
			path = filepath.Join(temp, name)
			err = os.WriteFile(path, []byte(text), 0o600)
		}
	}
	first, _, _ := strings.Cut(text, "\n")
	if words, ok := strings.CutPrefix(first, "#!"); ok && strings.TrimSpace(words) != "" {
		return append(strings.Fields(words), path), err
	}
	return []string{"/bin/sh", path}, err
}

// ScriptEnv is the env table, as NAME=value.
func (l Loop) ScriptEnv() []string { return home.Variables(l.Env) }
