package crewtest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/home"
	"nightcrew/pkg/ledger"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// A Failer is a test, or a test script.
type Failer interface{ Fatalf(string, ...any) }

// A Crew is a home in a scratch folder, driven through the real programs with an emptied environment.
type Crew struct {
	t Failer
	// Dir holds the others. Every scripted role may write to Out, which it knows as $OUT.
	Dir, Repo, Out string
	Home           home.Home
	Bin            string
	Env            []string
}

func layOut(t Failer, bin, dir string) *Crew {
	c := &Crew{t: t, Dir: dir, Bin: bin, Repo: filepath.Join(dir, "repo"), Out: filepath.Join(dir, "out"), Home: home.Home(filepath.Join(dir, "home"))}
	c.Env = []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "user"), "TMPDIR=" + filepath.Join(dir, "tmp"), "TZ=UTC",
		"CREW_HOME=" + string(c.Home), world.ClockVar + "=" + filepath.Join(dir, "clock"), "OUT=" + c.Out, "REPO=" + c.Repo,
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
	}
	return c
}

func (c *Crew) makeFolders() {
	for _, name := range []string{"user", "tmp", "out"} {
		c.check(os.MkdirAll(filepath.Join(c.Dir, name), 0o700))
	}
}

// New lays out a scratch folder. The home does not exist yet: see Init.
func New(t testing.TB) *Crew {
	t.Helper()
	dir, err := os.MkdirTemp("", "crew") // a test's name would make the path too long for sockets
	if err != nil {
		t.Fatal(err)
	}
	c := layOut(t, Programs(t), dir)
	c.makeFolders()
	t.Cleanup(func() {
		c.stop()
		if err := durable.RemoveTree(dir); err != nil {
			t.Log(err) // an alarm may still be on its way out
		}
	})
	return c
}

// stop ends whatever a test left running.
func (c *Crew) stop() {
	if runs, _ := os.ReadDir(c.Home.Path("runs")); len(runs) > 0 {
		_ = c.Command("crew", "stop").Run() // the test may have broken the home on purpose
	}
}

func (c *Crew) check(err error) {
	if err != nil {
		c.t.Fatalf("%v", err)
	}
}

// Command prepares one of the toolkit's programs, or any other.
func (c *Crew) Command(name string, args ...string) *exec.Cmd {
	if _, err := os.Stat(filepath.Join(c.Bin, name)); err == nil {
		name = filepath.Join(c.Bin, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	return cmd
}

// Do runs a command that must succeed, and returns its trimmed stdout.
func (c *Crew) Do(name string, args ...string) string { return c.Feed("", name, args...) }

// Feed is Do with text on stdin.
func (c *Crew) Feed(stdin, name string, args ...string) string {
	cmd := c.Command(name, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%s %q: %v\n%s%s", name, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Write makes a file, and the folders above it.
func (c *Crew) Write(path, text string) {
	c.check(os.MkdirAll(filepath.Dir(path), 0o700))
	c.check(os.WriteFile(path, []byte(text), 0o600))
}

// Init makes a home with no roles. Retries have no delay, and the Conductor and the morning report are
// off, unless the
// lines of crew.toml say otherwise. Runs are confined wherever the machine can do that.
func (c *Crew) Init(lines ...string) {
	c.Do("crew", "init")
	c.check(os.RemoveAll(c.Home.Path("agents")))
	c.Configure(lines...)
}

// canConfine asks the program, because the sandbox's own tests use this package.
func canConfine(bin string) bool {
	return exec.Command(filepath.Join(bin, "crew-confine"), "--", "true").Run() == nil
}

// Configure replaces crew.toml, as Init does.
func (c *Crew) Configure(lines ...string) {
	text := "\n" + strings.Join(lines, "\n") + "\n"
	for key, value := range map[string]any{"conductor": `"never"`, "retry_delay": `"0s"`, "report.at": `"never"`, "confine": canConfine(c.Bin)} {
		if !strings.Contains(text, "\n"+key+" =") {
			text = fmt.Sprintf("\n%s = %v%s", key, value, text)
		}
	}
	c.Write(c.Home.SettingsFile(), text[1:])
}

// Role makes a role that a shell script plays, with further lines of agent.toml. The script has
// $OUT, and `await FILE`, which returns once that exists in $OUT.
func (c *Crew) Role(name, script string, lines ...string) {
	file := filepath.Join(c.Dir, "roles", name+".sh")
	c.Write(file, fmt.Sprintf("OUT='%s' REPO='%s'\nawait() { until [ -e \"$OUT/$1\" ]; do sleep 0.02; done; }\n%s\n", c.Out, c.Repo, script))
	c.Charter(name, append(lines, `runner = "command"`, fmt.Sprintf(`command = ["sh", %q]`, file))...)
}

// Charter makes a role from lines of agent.toml.
func (c *Crew) Charter(name string, lines ...string) {
	c.Write(c.Home.Path("agents", name, "SYSTEM.md"), "You are "+name+".\n")
	c.Write(c.Home.Path("agents", name, "agent.toml"), fmt.Sprintf("writable = [%q]\n%s\n", c.Out, strings.Join(lines, "\n")))
}

// Git runs git in the repository, as its owner.
func (c *Crew) Git(args ...string) string {
	return c.Do("git", append([]string{"-C", c.Repo, "-c", "user.name=owner", "-c", "user.email=owner@example.com"}, args...)...)
}

// MakeRepo makes the repository, with src/start committed on main.
func (c *Crew) MakeRepo() {
	c.Write(filepath.Join(c.Repo, "src", "start"), "start\n")
	c.Git("init", "-q", "-b", "main")
	c.Git("add", ".")
	c.Git("commit", "-qm", "start")
}

// Project makes the repository, and appends it to crew.toml as app. Its gate may write to Out.
func (c *Crew) Project(gate, review string, lines ...string) {
	if _, err := os.Stat(filepath.Join(c.Repo, ".git")); err != nil {
		c.MakeRepo()
	}
	text, err := os.ReadFile(c.Home.SettingsFile())
	c.check(err)
	c.Write(c.Home.SettingsFile(), fmt.Sprintf("%s[projects.app]\nrepo = %q\ngate = %q\nreview = %q\nwritable = [%q]\n%s\n",
		text, c.Repo, gate, review, c.Out, strings.Join(lines, "\n")))
}

// Advance moves the clock of every program of the crew.
func (c *Crew) Advance(by time.Duration) {
	path := filepath.Join(c.Dir, "clock")
	text, _ := os.ReadFile(path) // not moved yet
	offset, err := time.ParseDuration(cmp.Or(string(text), "0"))
	c.check(err)
	c.check(durable.Write(path, []byte((offset + by).String()), 0o600))
}

// Task reads a task as `crew-board show` prints it.
func (c *Crew) Task(id int64) (t task.Task) {
	c.check(json.Unmarshal([]byte(c.Do("crew-board", "show", fmt.Sprint(id), "--json")), &t))
	return t
}

// Events reads the events of one type, or all, from the ledger's files.
func (c *Crew) Events(kind string) (events []task.Event) {
	for line, err := range ledger.Ledger(c.Home.LedgerFile()).Lines(0) {
		var e task.Event
		if c.check(cmp.Or(err, json.Unmarshal(line.Text, &e))); kind == "" || e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}

// Await returns as soon as a condition holds, and fails the test if it does not within a minute.
func (c *Crew) Await(what string, holds func() bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if world.Poll(ctx, 10*time.Millisecond, func() (bool, error) { return holds(), nil }) != nil {
		c.t.Fatalf("never saw: %s", what)
	}
}
