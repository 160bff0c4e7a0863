package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

var layers = [][]string{
	{"fault", "cli", "durable", "world", "home", "proc", "sandbox", "git", "task", "relay"},
	{"ledger", "mail", "memory", "board"},
	{"runner", "service", "watch", "github"},
	{"desk", "brief", "run", "land", "intake", "loop", "charter", "deploy", "dispatch"},
	{"health", "report", "shift", "chat", "web", "rehearse"},
	{"crewtest", "standin", "chattest", "githubtest"},
}

func goList(t *testing.T, args ...string) []string {
	cmd := exec.Command("go", append([]string{"list", "-tags", "urfave_cli_no_docs"}, args...)...)
	cmd.Dir = crewtest.Root()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestLayers(t *testing.T) {
	t.Parallel()
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, strings.TrimPrefix(path, "nightcrew/pkg/")) })
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/...") {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "nightcrew/pkg/") && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, from a later layer", paths[0], imported)
			}
			if imported == "database/sql" && paths[0] != "nightcrew/pkg/board" {
				t.Errorf("%s has SQL of its own", paths[0])
			}
		}
	}
	for programs, banned := range map[string][]string{
		"./cmd/...":          {"testing"},
		"./cmd/crew-board":   {"net/http"},
		"./cmd/dispatch":     {"net/http"},
		"./cmd/agent-wrap":   {"net/http"},
		"./cmd/crew-report":  {"net/http"},
		"./cmd/crew":         {"net/http"},
		"./cmd/watchdog":     {"modernc.org/sqlite"},
		"./cmd/watchdog-act": {"modernc.org/sqlite"},
	} {
		for _, linked := range goList(t, "-deps", programs) {
			if slices.Contains(banned, linked) {
				t.Errorf("%s links %s", programs, linked)
			}
		}
	}
}
