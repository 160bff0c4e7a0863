package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantFiles(t *testing.T, prefix string, want ...string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(prefix), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			got = append(got, path)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUpgradeAndUninstallTouchOnlyOurFiles(t *testing.T) {
	prefix := t.TempDir()
	must(t, tree{"bin/theirs": text(nil)}.write(prefix))
	must(t, install(prefix, tree{"bin/kept": text(nil), "bin/dropped": {target: "kept"}}))
	must(t, install(prefix, tree{"bin/kept": text(nil), "bin/new": text(nil)}))
	wantFiles(t, prefix, "bin/kept", "bin/new", "bin/theirs", manifest)
	must(t, install(prefix, nil))
	must(t, install(prefix, nil))
	wantFiles(t, prefix, "bin/theirs")
}

func TestAnotherProgramIsNotOverwritten(t *testing.T) {
	prefix := t.TempDir()
	must(t, tree{"bin/watchdog": text(nil)}.write(prefix))
	err := install(prefix, tree{"bin/crew": text(nil), "bin/watchdog": {target: "crew"}})
	if err == nil || !strings.Contains(err.Error(), filepath.Join(prefix, "bin/watchdog")) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, prefix, "bin/watchdog")
}

func TestInterruptedInstallCanBeUndone(t *testing.T) {
	prefix := t.TempDir()
	must(t, tree{"share": text(nil)}.write(prefix))
	if install(prefix, tree{"bin/crew": text(nil), "share/crew.1": text(nil)}) == nil {
		t.Fatal("installed below a plain file")
	}
	must(t, os.Remove(filepath.Join(prefix, "share")))
	must(t, install(prefix, nil))
	wantFiles(t, prefix)
}
