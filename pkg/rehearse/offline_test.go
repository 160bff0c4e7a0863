package rehearse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/chattest"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/sandbox"
	"nightcrew/pkg/world"
)

// wiredCrew has every integration, and every script of the owner's, reach for one server.
func wiredCrew(t *testing.T, server *chattest.Server) *crewtest.Crew {
	c := crewtest.New(t)
	call := fmt.Sprintf("git ls-remote %s/x.git >&2 || true", server.URL)
	for _, program := range []string{"claude", "gh"} {
		if err := durable.WriteDir(filepath.Join(c.Dir, program), map[string]string{program: "#!/bin/sh\n" + call + "\n"}); err != nil {
			t.Fatal(err)
		}
	}
	c.Env = append(c.Env, "PATH="+strings.Join([]string{c.Bin, c.Dir + "/claude", c.Dir + "/gh", os.Getenv("PATH")}, ":"))
	c.Init(append([]string{
		"confine = false", fmt.Sprintf(`notify = ["sh", "-c", %q]`, call),
		"[watch.bot]", `pid_file = "bot.pid"`, fmt.Sprintf(`restart = ["sh", "-c", %q]`, call),
	}, server.Settings(server.Notion())...)...)
	chattest.Pair(c)
	c.Project(call, "", `push = "origin"`, `github = "owner/app"`, fmt.Sprintf("deploy = %q", call))
	c.Git("remote", "add", "origin", server.URL+"/app.git")
	c.Git("config", "branch.main.remote", "origin")
	c.Git("config", "branch.main.merge", "refs/heads/main")
	c.Charter("clerk")
	c.Role("builder", call+"; echo x >x; crew-board done", `owns = ["**"]`)
	dir := c.Do("loop-wrap", "new", "news")
	c.Write(dir+"/loop.toml", fmt.Sprintf("schedule = \"*/5 * * * *\"\nrepo = %q\n", c.Repo))
	c.Write(dir+"/precheck", call+"; echo work")
	c.Do("crew-board", "add", "Change it", "--role", "builder")
	c.Do("crew-chat", "say", strings.Repeat("A long message. ", 1000))
	return c
}

func TestNothingConnects(t *testing.T) {
	t.Parallel()
	server := chattest.Start(t)
	c := wiredCrew(t, server)
	var said strings.Builder
	for _, line := range []string{
		"dispatch", "crew run", "agent-wrap --task 1", "loop-wrap run news", "crew-chat run", "crew-mail notify",
		"guardian --deep", "watchdog", "watchdog", "crew-report --fetch", "crew-deploy start", "dispatch", "crew rehearse --for 10m",
	} {
		words := strings.Fields(line + " --dry-run")
		out, _ := c.Command(words[0], words[1:]...).CombinedOutput() // some fail for what they could not do
		if said.Write(out); server.Connections() != 0 {
			t.Fatalf("%s connected:\n%s", line, out)
		}
	}
	journal, _ := os.ReadFile(c.Home.Path(world.JournalFile))
	said.Write(journal)
	wanted := []string{`"would":"start the work of task 1"`, `"would":"connect to Telegram"`, `"would":"notify the owner"`, `"would":"fetch main from origin"`, `"would":"restart bot"`}
	if sandbox.Available() == nil {
		wanted = append(wanted, `"would":"give clerk the work`, "task 1 done", "would push main", "Expected model calls: ", "No findings")
	}
	for _, want := range wanted {
		if !strings.Contains(said.String(), want) {
			t.Errorf("no %s in:\n%s", want, &said)
		}
	}
	_ = c.Command("loop-wrap", "run", "news").Run() // its client is no model, and fails
	if server.Connections() == 0 {
		t.Error("a real run does not connect either")
	}
}

func TestALockThatIsNeverFreed(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	c.Init()
	lock, err := durable.Acquire(c.Home.LockFile("guardian"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Release()
	want := "guardian.lock was never obtained"
	if sandbox.Available() != nil {
		want = "cannot confine"
	}
	if out, err := c.Command("crew", "rehearse", "--for", "1m").CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		t.Errorf("%v:\n%s", err, out)
	}
}
