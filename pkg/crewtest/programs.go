// Package crewtest is what the project's tests share. No program links it.
package crewtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"nightcrew/pkg/durable"
)

// Root is the top of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

var built sync.Map // program name -> func() error

// Programs builds the named programs, or all of them, and returns the folder that they are in.
// With CREW_TEST_RACE=1 they are built with the race detector.
func Programs(t testing.TB, names ...string) string {
	t.Helper()
	dir := filepath.Join(Root(), ".cache", "bin"+os.Getenv("CREW_TEST_RACE"))
	if len(names) == 0 {
		names = []string{"..."}
	}
	for _, name := range names {
		once, _ := built.LoadOrStore(name, sync.OnceValue(func() error { return build(dir, name) }))
		if err := once.(func() error)(); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func build(dir, name string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock, err := durable.Acquire(dir + ".lock") // packages are tested side by side
	if err != nil {
		return err
	}
	defer lock.Release()
	race := os.Getenv("CREW_TEST_RACE") == "1"
	cmd := exec.Command("go", "build", "-tags", "urfave_cli_no_docs", "-ldflags", "-s -w",
		fmt.Sprint("-race=", race), "-o", dir+"/", "./cmd/"+name)
	cmd.Dir = Root()
	if !race {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return nil
}

// Claude is the path of the pinned Claude Code client, which `make test-all` installs.
func Claude(t testing.TB) string { return client(t, "claude") }

// Codex is the same for the Codex client.
func Codex(t testing.TB) string { return client(t, "codex") }

func client(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".cache", name, "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run `make client`", err)
	}
	return path
}
