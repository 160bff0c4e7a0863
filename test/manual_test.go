package test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/loop"
)

// notRun holds the starts of the manual's lines that no test can run, and why.
var notRun = map[string]string{
	"make test":                      "it is these tests",
	"npm install -g":                 "it changes the machine; `make client` installs the same packages for the real tests",
	"mkdir -p ~/.nightcrew/codex &&": "it logs in by browser; TestRolesShareALoginAndNothingElse starts from a stored login",
}

// realPages have their scenes in manual_real_test.go.
var realPages = []string{
	"README.md", "docs/chat.md", "docs/getting-started.md", "docs/install.md", "docs/ledger.md",
	"docs/rehearsal.md", "docs/reports.md", "docs/security.md",
}

// A scene is a crew that is prepared for one page's examples, which run in it in order.
type scene struct {
	*crewtest.Crew
	t     *testing.T
	shell []string
	// dir is where the reader stands.
	dir string
	// cues are keyed by the starts of lines. Each must be used.
	cues map[string]cue
	// takes tests the page's blocks in a language other than sh and toml.
	takes map[string]func(text string)
}

// A cue is what goes with a line, which must exit 0 unless it is resident.
type cue struct {
	// around changes where or how the line is run.
	around func(line string) string
	// meanwhile plays the other side, and can read the output so far.
	meanwhile func(output func() string)
	// resident means that it runs until Ctrl-C, which follows meanwhile.
	resident bool
	// prints must be in its output.
	prints string
	// fail brings about the exit status that the line's comment states, once the page is through,
	// and returns the line to run again.
	fail func(line string) string
}

func newScene(t *testing.T, c *crewtest.Crew) *scene {
	return &scene{Crew: c, t: t, shell: []string{"sh"}, dir: c.Dir, takes: map[string]func(string){}}
}

// starting returns the longest key that line starts with, or "".
func starting[V any](table map[string]V, line string) (found string) {
	for key := range table {
		if strings.HasPrefix(line+" ", key+" ") && len(key) > len(found) {
			found = key
		}
	}
	return found
}

// examples are a page's blocks that need a scene.
func (p page) examples() []fenced {
	return slices.DeleteFunc(slices.Clone(p.blocks), func(b fenced) bool {
		lines := b.commands()
		return b.language == "toml" || b.language == "diagram" ||
			lines != nil && !slices.ContainsFunc(lines, func(line string) bool { return starting(notRun, line) == "" })
	})
}

var statedStatus = regexp.MustCompile(`#.*\bexits? (\d+)`)

func (s *scene) play(p page) {
	unused := maps.Clone(s.cues)
	var failures []func()
	for _, b := range p.examples() {
		if take := s.takes[b.language]; take != nil {
			take(b.text)
		} else if b.commands() == nil {
			s.t.Errorf("its scene has no way to test this block:\n%s", b.text)
		}
		for _, line := range b.commands() {
			if why := notRun[starting(notRun, line)]; why != "" {
				s.t.Logf("not run: %s: %s", line, why)
				continue
			}
			key := starting(s.cues, line)
			delete(unused, key)
			c := s.cues[key]
			s.run(line, c, 0)
			if stated := statedStatus.FindStringSubmatch(line); (stated == nil) != (c.fail == nil) {
				s.t.Errorf("%s: a stated exit status and a cue's fail go together", line)
			} else if stated != nil {
				status, _ := strconv.Atoi(stated[1])
				failures = append(failures, func() { s.run(c.fail(line), cue{around: c.around}, status) })
			}
		}
	}
	for _, fail := range failures {
		fail()
	}
	for key := range unused {
		s.t.Errorf("no line starts with %q, which has a cue", key)
	}
}

func (s *scene) run(line string, c cue, status int) {
	script := line
	if c.around != nil {
		script = c.around(line)
	}
	out, err := os.CreateTemp(s.Dir, "output") // a pipe would stay open in what the line leaves running
	noError(s.t, err)
	defer out.Close()
	output := func() string {
		text, _ := os.ReadFile(out.Name()) // it was just made
		return string(text)
	}
	cmd := s.Command(s.shell[0], slices.Concat(s.shell[1:], []string{"-c", script})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.dir, out, out, &syscall.SysProcAttr{Setpgid: true}
	noError(s.t, cmd.Start())
	defer func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the test has failed
		}
		s.t.Logf("$ %s\n%s", line, output())
	}()
	if c.meanwhile != nil {
		c.meanwhile(output)
	}
	if c.resident {
		noError(s.t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
	}
	_ = cmd.Wait() // its status is read below
	if got := cmd.ProcessState.ExitCode(); got != status && !c.resident || !strings.Contains(output(), c.prints) {
		s.t.Fatalf("%s: exit status %d; want %d, and %q in its output", line, got, status, c.prints)
	}
}

// strictly decodes each JSON value of a block.
func strictly[T any](t *testing.T, text string) {
	in := json.NewDecoder(strings.NewReader(text))
	for in.DisallowUnknownFields(); in.More(); {
		noError(t, in.Decode(new(T)))
	}
}

func TestManualExamples(t *testing.T) {
	t.Parallel()
	unused := maps.Clone(notRun)
	for _, p := range manualPages(t) {
		for _, b := range p.blocks {
			for _, line := range b.commands() {
				delete(unused, starting(notRun, line))
			}
		}
		if prepare := quickScenes[p.name]; prepare != nil {
			t.Run(path.Base(p.name), func(t *testing.T) {
				t.Parallel()
				s := newScene(t, crewtest.New(t))
				prepare(s)
				s.play(p)
			})
		} else if left := p.examples(); len(left) > 0 && !slices.Contains(realPages, p.name) {
			t.Errorf("%s needs a scene for:\n%s", p.name, left[0].text)
		}
	}
	for start := range unused {
		t.Errorf("no line starts with %q, which is listed as not run", start)
	}
}

var namesFile = regexp.MustCompile(`^# (\S+\.toml)\n`)

// file is where in the home a toml block goes: crew.toml, unless its first line names another.
func (b fenced) file() string {
	if named := namesFile.FindStringSubmatch(b.text); named != nil {
		return named[1]
	}
	return "crew.toml"
}

func TestManualSettingsLoad(t *testing.T) {
	t.Parallel()
	for _, p := range manualPages(t) {
		for _, b := range p.blocks {
			if b.language != "toml" {
				continue
			}
			c := crewtest.New(t)
			c.Do("crew", "init")
			dir := path.Dir(b.file())
			if path.Dir(dir) == "loops" {
				c.Do("loop-wrap", "new", path.Base(dir))
			}
			c.Write(c.Home.Path(b.file()), b.text)
			crew, err := c.Home.Crew()
			switch {
			case err != nil:
			case b.file() == path.Join("loops", path.Base(dir), "loop.toml"):
				_, err = loop.Load(crew, path.Base(dir))
			case b.file() != "crew.toml" && b.file() != path.Join("agents", path.Base(dir), "agent.toml"):
				err = errors.New("the crew reads no such file")
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", p.name, err, b.text)
			}
		}
	}
}
