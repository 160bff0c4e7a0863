//go:build real

package land_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/githubtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/land"
	"nightcrew/pkg/task"
)

// These tests need gh.

const secret = "made-up-database-password"

var (
	passed = githubtest.Check{Name: "test", Conclusion: "success"}
	failed = githubtest.Check{Name: "test", Conclusion: "failure", Log: strings.ReplaceAll("\n##[group]Run make setup\ninstalling\n##[group]Run make test\n"+
		"--- FAIL: TestTotal\n    total_test.go:9: \x1b[31mgot 3, want 4\x1b[0m\n"+strings.Repeat("ok  some/other/package\n", 5000)+
		"```\nusing "+secret+" and "+githubtest.Token+"\n##[error]Process completed with exit code 1.\nPost job cleanup.\n",
		"\n", "\n2026-01-02T03:04:05.6789012Z ")}
)

// A night is a crew whose project pushes to a stand-in for GitHub.
type night struct {
	*crewtest.Crew
	t   *testing.T
	hub *githubtest.Server
}

func newNight(t *testing.T, keys ...string) night {
	t.Parallel()
	hub := githubtest.New(t)
	n := night{crewtest.New(t), t, hub}
	n.Env = append(n.Env, hub.Env...)
	n.Init()
	n.Write(n.Home.SecretsFile(), home.GitHubToken+"="+githubtest.Token+"\nDATABASE="+secret+"\n")
	n.Project(`env >>"`+n.Out+`/env"`, "judge", append(keys, `push = "origin"`, fmt.Sprintf("github = %q", hub.Slug))...)
	n.Git("remote", "add", "origin", hub.Remote)
	n.Git("push", "-q", "origin", "main")
	n.Role("builder", `cat >$OUT/work-$CREW_TASK; env >>$OUT/env; ls src >$OUT/saw-$CREW_TASK; echo $CREW_RUN >src/$CREW_TASK; crew-board done`, `owns = ["**"]`)
	n.Role("judge", `cat >$OUT/review-$CREW_TASK; crew-board approve`)
	t.Cleanup(n.audit)
	return n
}

// audit checks the stores, and that the token is nowhere but in secrets.env.
func (n night) audit() {
	if n.t.Failed() {
		for _, e := range n.Events("") {
			if e.Ending != nil {
				n.t.Log(e.Type, e.Outcome, e.Cause)
			}
		}
	}
	n.Do("crew", "stop")
	n.Do("crew-ledger", "verify")
	_ = filepath.WalkDir(n.Dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && path != n.Home.SecretsFile() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(githubtest.Token)) {
				n.t.Errorf("the token is in %s", path)
			}
		}
		return nil
	})
}

func (n night) add(flags ...string) {
	n.Do("crew-board", append([]string{"add", "a change", "--role", "builder"}, flags...)...)
}

// after moves the clock, and does all that can then be done.
func (n night) after(by time.Duration) {
	n.Advance(by)
	n.Do("crew", "run", "--no-wait")
}

// shift starts `crew run`, and returns what tells whether it has ended.
func (n night) shift() (over func() bool) {
	cmd, ended := n.Command("crew", "run"), make(chan struct{})
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	go func() { _ = cmd.Wait(); close(ended) }()
	n.t.Cleanup(func() { _ = cmd.Process.Signal(os.Interrupt); <-ended })
	return func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	}
}

// withBoard opens the board for a moment.
func (n night) withBoard(do func(*board.Board) error) {
	n.t.Helper()
	b, err := board.Open(n.Home)
	if err == nil {
		err = do(b)
		b.Close()
	}
	if err != nil {
		n.t.Fatal(err)
	}
}

// hurry waits for something, with a clock that runs fast, but not while a run is starting, which
// would be taken for lost. The transaction keeps a claim from coming in between.
func (n night) hurry(what string, holds func() bool) {
	n.Await(what, func() bool {
		n.withBoard(func(b *board.Board) error {
			return b.Update("", func(tx *board.Tx) error {
				live, err := tx.Live()
				if !slices.ContainsFunc(live, func(r task.Run) bool { return r.Start == nil }) {
					n.Advance(5 * time.Second)
				}
				return err
			})
		})
		return holds()
	})
}

// watched waits until so many commits have been watched, and returns the last.
func (n night) watched(count int) string {
	n.Await("a watched commit", func() bool { return len(n.Events("ci.watched")) >= count })
	return n.Events("ci.watched")[count-1].Text
}

func (n night) is(id int64, status task.Status) task.Task {
	n.t.Helper()
	t := n.Task(id)
	if t.Status != status {
		n.t.Fatalf("task %d is not %s:\n%s", id, status, n.Do("crew-board", "show", fmt.Sprint(id)))
	}
	return t
}

func (n night) count(what string, got, want int) {
	n.t.Helper()
	if got != want {
		n.t.Fatalf("%s: got %d, want %d", what, got, want)
	}
}

// says checks that text has each of the parts, but none that starts with "!".
func (n night) says(text string, parts ...string) {
	n.t.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			n.t.Fatalf("%q should be there: %v, in:\n%s", part, !absent, text)
		}
	}
}

func (n night) out(name string) string { return n.Do("cat", filepath.Join(n.Out, name)) }

func (n night) mail() string { return n.Do("crew-mail", "read", "--json") }

// ci is CIGreen in a word.
func (n night) ci(commit, want string) {
	n.t.Helper()
	n.withBoard(func(b *board.Board) error {
		green, pending, err := land.CIGreen(b, home.Project{Name: "app", GitHub: home.GitHub{Slug: n.hub.Slug}}, commit)
		if err == nil && (green != (want == "green") || pending != (want == "pending")) {
			err = fmt.Errorf("%.10s: green %v, pending %v; want %s", commit, green, pending, want)
		}
		return err
	})
}
