//go:build real

package test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/chattest"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// Each page gets a machine of its own from scripts/with-systemd: an empty HOME, a service manager,
// free ports and no way out. The test runs itself again in there, with this variable set.
const apartVar = "CREW_TEST_APART"

func TestManualExamplesWithOtherTools(t *testing.T) {
	expect(t, "the pages with a scene here", slices.Sorted(maps.Keys(realScenes)), realPages)
	for _, p := range manualPages(t) {
		if prepare := realScenes[p.name]; prepare != nil {
			t.Run(path.Base(p.name), func(t *testing.T) {
				if os.Getenv(apartVar) == "" {
					runApart(t)
					return
				}
				s := reader(t)
				prepare(s)
				s.play(p)
			})
		}
	}
}

// goVars let Go build from what it has already fetched and compiled.
var goVars = []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS"}

func runApart(t *testing.T) {
	values, err := exec.Command("go", append([]string{"env"}, goVars...)...).Output()
	noError(t, err)
	args := []string{"env", apartVar + "=1"}
	for i, name := range goVars {
		args = append(args, name+"="+strings.Split(string(values), "\n")[i])
	}
	args = append(args, os.Args[0], "-test.v", "-test.timeout=15m", "-test.run=^"+t.Name()+"$")
	out, err := exec.Command(filepath.Join(crewtest.Root(), "scripts", "with-systemd"), args...).CombinedOutput()
	if t.Logf("%s", out); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("failed on its own machine: %v", err)
	}
}

// reader has the default team on the real client, and stands in ~/src/app at ten in the evening.
func reader(t *testing.T) *scene {
	c, _ := withClient(t, apiKey, agreeable)
	s, user := newScene(t, c), os.Getenv("HOME")
	s.Repo = filepath.Join(user, "src", "app")
	s.shell, s.dir = []string{"bash", "-o", "pipefail"}, s.Repo
	for _, name := range append(goVars, "HOME", "XDG_RUNTIME_DIR") {
		s.Env = append(s.Env, name+"="+os.Getenv(name))
	}
	noError(t, os.Symlink(string(s.Home), filepath.Join(user, ".nightcrew")))
	s.Write(filepath.Join(s.Repo, "Makefile"), "test:\n\ttest -e src/start\n")
	s.MakeRepo()
	s.Advance(time.Until(time.Now().UTC().Truncate(24 * time.Hour).Add(46 * time.Hour)))
	return s
}

// agreeable plays a team that plans one task for each goal, does it and approves it.
func agreeable(r standin.Request) standin.Reply {
	command := `echo done >"task-$CREW_TASK" && crew-board done`
	switch {
	case strings.Contains(r.Brief, "# Review task"):
		command = "crew-board approve --score 9"
	case strings.Contains(r.Brief, "Its parts so far"):
		command = "crew-board done"
	case !slices.Contains(r.Tools, "Write"): // the planner
		command = `crew-board add "Do it" --role builder && crew-board done`
	}
	return standin.Steps(r, standin.Bash(command))
}

func inSource(line string) string { return fmt.Sprintf("cd %q && %s", crewtest.Root(), line) }

// installed is the cue of `make install`. The lines after it find only what it has installed.
func (s *scene) installed() cue {
	return cue{around: func(line string) string {
		s.Env = append(s.Env, "PATH="+os.Getenv("HOME")+"/.local/bin:"+os.Getenv("PATH"))
		return inSource(line) + " && test -x ~/.local/bin/crew"
	}}
}

func (s *scene) night() { s.Do("crew", "run", "--repo", s.Repo, "Do a little") }

func (s *scene) addSettings(lines ...string) {
	s.Write(s.Home.SettingsFile(), read(s.t, s.Home.SettingsFile())+strings.Join(lines, "\n")+"\n")
}

func (s *scene) awaitPrinted(output func() string, pattern string) (found string) {
	s.Await(pattern, func() bool {
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(output()); groups != nil {
			found = groups[1]
		}
		return found != ""
	})
	return found
}

// pairing is the cue of `crew-chat setup`.
func (s *scene) pairing() (cue, *chattest.Server) {
	api := chattest.Start(s.t)
	s.addSettings("[chat]", fmt.Sprintf("url = %q", api.URL))
	return cue{
		around:    func(line string) string { return "echo " + chattest.Token + " | " + line },
		meanwhile: func(output func() string) { api.Say(s.awaitPrinted(output, `this code: (\w+)\n`)) },
	}, api
}

func (s *scene) get(url, token string) string {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, url, nil)
	noError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := http.DefaultClient.Do(request)
	noError(s.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	noError(s.t, err)
	expect(s.t, url, answer.StatusCode, http.StatusOK)
	return string(body)
}

// serving is the cue of `crew web`.
func (s *scene) serving() cue {
	return cue{resident: true, meanwhile: func(output func() string) { s.get(s.awaitPrinted(output, `(http://127.0.0.1:7707/\S+/)\s`), "") }}
}

var realScenes = map[string]func(*scene){
	"README.md": func(s *scene) {
		setup, _ := s.pairing()
		s.t.Cleanup(func() { s.Do("crew", "uninstall") })
		s.cues = map[string]cue{
			"make demo": {around: inSource, prints: "3 landed"}, "make run": {around: inSource, prints: "1 landed"}, "make install": s.installed(),
			"crew run": {prints: "1 landed"}, "crew logs": {prints: "crew-board done"}, "crew report": {prints: "2 landed"},
			"crew web": s.serving(), "crew-chat setup": setup,
		}
	},

	"docs/getting-started.md": func(s *scene) {
		s.cues = map[string]cue{
			"make install": s.installed(), "crew run": {prints: "Caps, at list price: $10 a run, $40 a task, $200 a role a day, $250 a day"},
			"crew report": {prints: "gate passed; approved by judge, score 9 [crew-board why 2]"},
		}
	},

	"docs/install.md": func(s *scene) {
		s.Env = append(s.Env, "DIST="+s.Out)
		s.cues = map[string]cue{"make dist": {around: func(line string) string { return inSource(line) + ` && cat "$DIST/SHA256SUMS"` }, prints: "1.0.0_amd64.deb"}}
	},

	"docs/chat.md": func(s *scene) {
		setup, api := s.pairing()
		s.addSettings("[projects.shop]", fmt.Sprintf("repo = %q", s.Repo))
		s.Write(filepath.Join(s.dir, "backup.log"), "No space left on device\n")
		s.t.Cleanup(func() { s.Do("crew", "uninstall") })
		sent := func(is func(chattest.Sent) bool) {
			s.Await("the message in the chat", func() bool { return slices.ContainsFunc(api.Sent(), is) })
		}
		s.cues = map[string]cue{
			"crew-chat setup": setup,
			"crew install": {meanwhile: func(func() string) { // a person is slower than the bridge's start
				api.Say("/budget")
				sent(func(m chattest.Sent) bool { return strings.Contains(m.Text, "$250") })
			}},
			"crew-chat status": {fail: func(line string) string {
				s.Do("crew", "uninstall")
				return line
			}},
			"crew-chat say": {meanwhile: func(func() string) { sent(func(m chattest.Sent) bool { return m.Name == "backup.log" }) }},
			"answer=$(crew-chat ask": {
				around: func(line string) string { return line + "\nstatus=$?; echo \"It is $answer\"; exit $status" },
				meanwhile: func(func() string) {
					sent(func(m chattest.Sent) bool { return slices.Contains(m.Buttons, "Answer 1: Yes") })
					api.Say("Answer 1: Yes")
				},
				prints: "It is Yes",
				fail:   func(line string) string { return strings.Replace(line, "--timeout 1h", "--timeout 50ms", 1) },
			},
		}
	},

	"docs/ledger.md": func(s *scene) {
		s.night()
		s.cues = map[string]cue{"jq": {prints: `[2,"builder","done",0.0`}}
		s.takes["json"] = func(text string) { strictly[task.Event](s.t, text) }
	},

	"docs/rehearsal.md": func(s *scene) {
		s.Project("make test", "judge")
		s.Do("crew-board", "add", "Add the form", "--role", "builder")
		s.cues = map[string]cue{"crew rehearse": {prints: "landed"}}
	},

	"docs/reports.md": func(s *scene) {
		s.night()
		s.Feed(`{"id":12,"title":"Sign the lease","role":"owner","after":[2]}`, "crew-board", "import")
		s.cues = map[string]cue{"crew-ledger cost": {prints: `"cost_usd":0.0`}, "crew web": s.serving()}
		s.takes["yaml"] = func(text string) { // ask as Prometheus would
			scrape := regexp.MustCompile(`(?s)credentials_file: /home/you(\S+)}.*targets: \["(\S+)"]`).FindStringSubmatch(text)
			if scrape == nil {
				s.t.Fatalf("no token and target in:\n%s", text)
			}
			s.run("crew web", cue{resident: true, meanwhile: func(output func() string) {
				s.awaitPrinted(output, `(http://)`)
				metrics := s.get("http://"+scrape[2]+"/metrics", strings.TrimSpace(read(s.t, os.Getenv("HOME"), scrape[1])))
				expect(s.t, "the crew's metrics", strings.Contains(metrics, "\nnightcrew_"), true)
			}}, 0)
		}
	},

	"docs/security.md": func(s *scene) {
		s.Write(filepath.Join(os.Getenv("HOME"), ".ssh", "key"), "made up\n")
		s.Write(filepath.Join(s.Repo, "Makefile"), "test:\n\ttouch here && ! touch ../there && ! cat ~/.ssh/key\n")
	},
}
