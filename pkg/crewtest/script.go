package crewtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"nightcrew/pkg/ledger"
	"nightcrew/pkg/proc"
)

// Scripts runs the test scripts in dir against the real programs. Each has the folders and the
// environment of a Crew, the condition [confined], and these commands:
//
//	init [LINE...]                 Crew.Init;  configure [LINE...] is Crew.Configure
//	role NAME SCRIPT [LINE...]     Crew.Role; SCRIPT is text, or the name of a file that ends in .sh
//	charter NAME [LINE...]         Crew.Charter
//	project GATE REVIEW [LINE...]  Crew.Project;  repo is Crew.MakeRepo;  git ARG... is Crew.Git
//	advance SPAN                   Crew.Advance
//	drain                          crew run --no-wait
//	exits CODE PROGRAM ARG...      the program exits with that code
//	task ID KEY=VALUE...           the task's JSON has these values; a.b reaches inside, KEY~TEXT contains
//	events N TYPE [KEY=VALUE...]   the ledger has exactly N such events
//	await FILE | await N TYPE [KEY=VALUE...]   wait until it exists, or there are at least N
//	gone FILE | alive FILE         the process whose pid the file holds
//	signal NAME FILE               signal that process
//	sound                          crew-ledger verify passes
func Scripts(t *testing.T, dir string) {
	bin := Programs(t)
	crewOf := func(ts *testscript.TestScript) *Crew { return layOut(ts, bin, ts.Getenv("WORK")) }
	cmds := map[string]func(*testscript.TestScript, bool, []string){}
	for name, do := range commands {
		cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			do(crewOf(ts), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: cmds,
		Condition: func(name string) (bool, error) {
			if name != "confined" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return canConfine(bin), nil
		},
		Setup: func(env *testscript.Env) error {
			c := layOut(t, bin, env.WorkDir)
			c.makeFolders()
			env.Vars = append(env.Vars, append(c.Env, "ROOT="+Root())...)
			env.Defer(c.stop)
			return nil
		},
	})
}

type script = *testscript.TestScript

var commands = map[string]func(*Crew, script, []string){
	"init":      func(c *Crew, _ script, args []string) { c.Init(args...) },
	"configure": func(c *Crew, _ script, args []string) { c.Configure(args...) },
	"charter":   func(c *Crew, _ script, args []string) { c.Charter(args[0], args[1:]...) },
	"repo":      func(c *Crew, _ script, _ []string) { c.MakeRepo() },
	"project":   func(c *Crew, _ script, args []string) { c.Project(args[0], args[1], args[2:]...) },
	"git":       func(c *Crew, ts script, args []string) { fmt.Fprintln(ts.Stdout(), c.Git(args...)) },
	"drain":     func(_ *Crew, ts script, _ []string) { ts.Check(ts.Exec("crew", "run", "--no-wait")) },
	"sound":     func(c *Crew, _ script, _ []string) { c.Do("crew-ledger", "verify") },
	"role": func(c *Crew, ts script, args []string) {
		if strings.HasSuffix(args[1], ".sh") {
			args[1] = ts.ReadFile(args[1])
		}
		c.Role(args[0], args[1], args[2:]...)
	},
	"advance": func(c *Crew, ts script, args []string) {
		by, err := time.ParseDuration(args[0])
		ts.Check(err)
		c.Advance(by)
	},
	"exits": func(_ *Crew, ts script, args []string) {
		err := ts.Exec(args[1], args[2:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("want exit status %s, got %v", args[0], err)
		}
	},
	"task": func(c *Crew, ts script, args []string) {
		if line := c.Do("crew-board", "show", args[0], "--json"); !matches([]byte(line), args[1:]) {
			ts.Fatalf("the task is %s", line)
		}
	},
	"events": func(c *Crew, ts script, args []string) {
		if n := c.count(args[1:]); strconv.Itoa(n) != args[0] {
			ts.Fatalf("found %d; the ledger is:\n%s", n, ts.ReadFile(c.Home.LedgerFile()))
		}
	},
	"await": func(c *Crew, ts script, args []string) {
		least, _ := strconv.Atoi(args[0])
		c.Await(strings.Join(args, " "), func() bool {
			if len(args) > 1 {
				return c.count(args[1:]) >= least
			}
			_, err := os.Stat(ts.MkAbs(args[0]))
			return err == nil
		})
	},
	"gone": func(c *Crew, ts script, args []string) {
		c.Await("the end of the process in "+args[0], func() bool { return !Alive(pidIn(ts, args[0])) })
	},
	"alive": func(_ *Crew, ts script, args []string) {
		if !Alive(pidIn(ts, args[0])) {
			ts.Fatalf("it has ended")
		}
	},
	"signal": func(c *Crew, ts script, args []string) {
		c.Do("sh", "-c", fmt.Sprint("kill -s ", args[0], " ", pidIn(ts, args[1])))
	},
}

// Alive reports that a process exists and has not ended.
func Alive(pid int) bool {
	p, ok := proc.Lookup(pid)
	return ok && !p.Zombie
}

func pidIn(ts script, file string) int {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(file)))
	if err != nil || pid < 2 {
		ts.Fatalf("%s holds no pid", file)
	}
	return pid
}

func (c *Crew) count(wanted []string) (n int) {
	wanted = append([]string{"type=" + wanted[0]}, wanted[1:]...)
	for line, err := range ledger.Ledger(c.Home.LedgerFile()).Lines(0) {
		if c.check(err); matches(line.Text, wanted) {
			n++
		}
	}
	return n
}

// matches checks each KEY=VALUE or KEY~TEXT against a JSON object. A missing key has the value "".
func matches(object []byte, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(want string) bool {
		at := strings.IndexAny(want, "=~")
		value := json.RawMessage(object)
		for key := range strings.SplitSeq(want[:at], ".") {
			var fields map[string]json.RawMessage
			_ = json.Unmarshal(value, &fields) // no object, no fields
			value = fields[key]
		}
		var text string
		if !bytes.HasPrefix(value, []byte(`"`)) || json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		if want[at] == '~' {
			return !strings.Contains(text, want[at+1:])
		}
		return text != want[at+1:]
	})
}
