package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
)

const session = "22222222-2222-4222-8222-222222222222"

// request is a default role's first run, with a client that exists but is never started.
func request(t *testing.T) runner.Request {
	return runner.Request{
		Role: home.Role{
			Name: "builder", Runner: home.RunnerClaude, Model: "opus", Context: 200_000,
			Timeout: home.Duration{Duration: 20 * time.Minute},
			Grant:   home.Grant{Tools: []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep"}},
		},
		Claude: home.Claude{Bin: "false"}, ConfigDir: t.TempDir(), Dir: t.TempDir(), Temp: t.TempDir(),
		Charter: "You build.", Brief: "Build it.", Session: session,
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o700))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from %.2000q", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q should not be in %.2000q", word, text)
		}
	}
}

// unknown is the cost of a run that has none on record.
const unknown = -1

func costs(t *testing.T, r runner.Result, want float64) {
	t.Helper()
	got := float64(unknown)
	if r.CostUSD != nil {
		got = *r.CostUSD
	}
	if got < want-1e-9 || got > want+1e-9 {
		t.Errorf("the cost is %v, want %v (%d is unknown)", got, want, unknown)
	}
}
