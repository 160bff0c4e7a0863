package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nightcrew/pkg/desk"
)

var quickScenes = map[string]func(*scene){
	"docs/intake.md": func(s *scene) {
		s.Init("[projects.shop]", fmt.Sprintf("repo = %q", s.Repo), `review = ""`)
		s.Role("builder", "", `owns = ["**"]`)
		s.Role("pixel", "")
		s.Write(filepath.Join(s.dir, "TODO.md"), "- [ ] Add the form\n- [x] Add the table\n")
		// The two sources are other people's programs, so scripts print a sample of each.
		s.program("journalctl", `printf 'Jan 31 02:14:09 host shop[7]: %s\n' 'Traceback (most recent call last):' \
			'  File "/srv/shop/cart.py", line 3, in total' '    return 1 / n' 'ZeroDivisionError: division by zero'`)
		s.program("bd", `echo '{"id":"bd-1","title":"Sign-up","status":"open","issue_type":"task"}'`)
		s.cues = map[string]cue{"journalctl": {prints: `"filed"`}, "crew-board import": {prints: "2\n3\n"}, "bd export": {prints: "4\n"}}
		s.takes["json"] = func(text string) {
			strictly[desk.Line](s.t, text)
			s.Feed(text, "crew-board", "import")
		}
	},

	"docs/loops.md": func(s *scene) {
		s.Init()
		s.Role("clerk", "echo '#1 today: an invoice'")
		s.Write(filepath.Join(s.Dir, "user/Maildir/new/1"), "Subject: Invoice 17\n\nPlease pay.\n")
		noError(s.t, os.Mkdir(filepath.Join(s.Dir, "user/Maildir/cur"), 0o700))
		s.Write(filepath.Join(s.dir, "export.csv"), "a,b\n")
		inPrecheck := func(line string) string {
			s.Write(s.Home.Path("loops/pay/precheck"), fmt.Sprintf("cd %q && { %s\n} >log && test -s log\n", s.Out, line))
			return `loop-wrap run pay && cat "$OUT/log"`
		}
		s.Do("loop-wrap", "new", "pay")
		s.Write(s.Home.Path("loops/pay/loop.toml"), fmt.Sprintf("schedule = \"@daily\"\nwritable = [%q]\n", s.Out))
		s.script(filepath.Join(s.Out, "is-paid"), "exit 1")
		s.script(filepath.Join(s.Out, "pay"), `echo "paid $1"`)
		s.cues = map[string]cue{
			"loop-wrap run mail --dry-run": {prints: "Invoice 17"},
			"loop-wrap list":               {prints: `"mail"`, fail: s.removing(s.Home.Path("loops/mail/PROMPT.md"))},
			"loop-wrap wait": {fail: func(line string) string {
				return s.removing(filepath.Join(s.dir, "export.csv"))(strings.Replace(line, "--timeout 2m", "--timeout 50ms", 1))
			}},
			"loop-wrap once invoice-17": {around: inPrecheck, prints: "paid 17"},
			"loop-wrap once form-17":    {around: inPrecheck, prints: "go ahead"},
		}
		if s.Command("crew-confine", "--", "true").Run() != nil { // a dry run then runs no script
			s.cues["loop-wrap run mail --dry-run"] = cue{around: func(line string) string { return "! " + line }}
		}
	},

	"docs/memory.md": func(s *scene) {
		s.Init()
		s.Role("builder", "")
		s.Do("crew-memory", "add", "test-data", "--description", "Tests make their own data")
		s.takes["markdown"] = func(text string) {
			s.Write(s.Home.Path("memory/staging.md"), text)
			s.run("crew-memory lint && crew-memory list --role builder --type fact", cue{prints: "staging"}, 0)
			s.run("crew-memory backlinks test-data", cue{prints: "staging"}, 0)
		}
	},

	"docs/operating.md": func(s *scene) {
		s.Init()
		s.Project("test -e src/start", "")
		s.Role("builder", "")
		s.Advance(time.Until(time.Date(2027, 1, 31, 12, 0, 0, 0, time.UTC))) // the date of the page's backup
		s.Do("crew-board", "add", "Sign the lease", "--role", "owner")
		s.cues = map[string]cue{
			"crew doctor":           {fail: s.removing(s.Repo)},
			"crew doctor --gate":    {},
			"crew guardian --check": {fail: s.removing(s.Home.BoardFile())},
		}
	},
}

func (s *scene) script(path, text string) {
	s.Write(path, "#!/bin/sh\n"+text+"\n")
	noError(s.t, os.Chmod(path, 0o700))
}

// program puts a script on the PATH.
func (s *scene) program(name, text string) {
	dir := filepath.Join(s.Dir, "programs")
	s.script(filepath.Join(dir, name), text)
	s.Env = append(s.Env, "PATH="+dir+":"+s.Bin+":"+os.Getenv("PATH"))
}

// removing is a cue's fail that takes a file away.
func (s *scene) removing(path string) func(string) string {
	return func(line string) string {
		noError(s.t, os.RemoveAll(path))
		return line
	}
}
