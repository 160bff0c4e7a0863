package home

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"
)

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		files       map[string]string
		setup, gate string
	}{
		{map[string]string{"README.md": ""}, "", ""},
		{map[string]string{"go.mod": "", "Makefile": "test := x\n# test: no\nbuild:\n\techo test: no\n"}, "", "go vet ./... && go test ./..."},
		{map[string]string{"go.mod": "", "Makefile": ".PHONY: test\nsetup:\nlint test: build\r\n"}, "make setup", "make test"},
		{map[string]string{"package.json": `{"scripts":{"test":"vitest"}}`, "package-lock.json": ""}, "npm ci", "npm test"},
		{map[string]string{"package.json": `{"scripts":{"test":"echo \"Error: no test specified\""}}`, "yarn.lock": ""}, "yarn install --frozen-lockfile", ""},
	} {
		files := fstest.MapFS{}
		for name, text := range c.files {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if setup, gate := Detect(files); setup != c.setup || gate != c.gate {
			t.Errorf("%v: got %q and %q", c.files, setup, gate)
		}
	}
}

func TestMayChange(t *testing.T) {
	r := Role{Grant: Grant{Owns: []string{"src/**", "docs/", "*.md", "web/*"}}}
	for path, want := range map[string]bool{
		"src/a/b.go": true, "src/.hidden": true, "docs/a/b": true, "README.md": true, "web/index.html": true,
		"srcs/a": false, "lib/README.md": false, "web/deep/index.html": false, "Makefile": false,
	} {
		if r.MayChange(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestSettingsAsWindowsSavesThem(t *testing.T) {
	const text = "\uFEFFslots = 7\r\n[projects.app]\r\nrepo = '/srv/größe'\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, data := range [][]byte{[]byte(text), wide} {
		h := Home(t.TempDir())
		if err := os.WriteFile(h.SettingsFile(), data, 0o600); err != nil {
			t.Fatal(err)
		}
		odd := Project{Name: "odd", Repo: "/a \"b\"\\<c>\n", Branch: "main", Gate: Auto}
		if err := h.Register(odd); err != nil {
			t.Fatal(err)
		}
		s, err := h.Load()
		if err != nil || s.Slots != 7 || s.Projects["app"].Repo != "/srv/größe" || s.Projects["odd"].Repo != odd.Repo {
			t.Errorf("got %+v, %v", s, err)
		}
	}
}

func TestThousandsOfKeysAreRefusedUnread(t *testing.T) {
	var lines, inline string
	for i := range 7000 {
		lines, inline = lines+fmt.Sprintf("[k%d]\n", i), inline+fmt.Sprintf("k%d=1,", i)
	}
	for _, text := range []string{lines, "budget = {" + inline + "run=1}"} {
		if _, err := Home("/crew").parse(text); err == nil || !strings.Contains(err.Error(), "2,000") {
			t.Errorf("got %v", err)
		}
	}
}

func TestProgramsMayLieInTheUsersHome(t *testing.T) {
	t.Setenv("HOME", "/user")
	s, err := Home("/crew").parse(`notify = ["~/tell", "~/as-typed"]
claude.bin = "~/claude"
codex.bin = "bin/codex"
chat.listen.command = ["~/listen"]
chat.speak.command = ["say"]
mcp.mine.command = ["~/serve"]
mcp.ours.command = ["bin/serve"]`)
	got := slices.Concat(s.Notify, []string{s.Claude.Bin, s.Codex.Bin}, s.Chat.Listen.Command, s.Chat.Speak.Command, s.MCP["mine"].Command, s.MCP["ours"].Command)
	if want := []string{"/user/tell", "~/as-typed", "/user/claude", "/crew/bin/codex", "/user/listen", "say", "/user/serve", "bin/serve"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAProjectHasOnlyItsOwnKeys(t *testing.T) {
	for _, line := range []string{`name = "other"`, `gatetimeout = 5`, `project.repo = "/b"`} {
		if _, err := Home("/crew").parse("[projects.app]\nrepo = '/a'\n" + line); err == nil || !strings.Contains(err.Error(), "unknown key") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
