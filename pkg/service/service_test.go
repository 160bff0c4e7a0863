package service_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// awkward has everything that a unit, a plist, a crontab or a shell could misread.
const awkward = `my crew %h 100% $HOME ${USER} & <co>`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, name string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir = filepath.Join(dir, name)
	must(t, os.Mkdir(dir, 0o700))
	return dir
}

func newHome(t *testing.T) home.Home { return home.Home(folder(t, awkward+` o'brien "q" \n`)) }

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

// read returns "" for a file that is not there yet.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
	defer cancel()
	if world.Poll(ctx, 5*time.Millisecond, func() (bool, error) { return done(), nil }) != nil {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func plan(t *testing.T, h home.Home, m service.Manager) service.Installation {
	t.Helper()
	in, err := service.Plan(h, m)
	must(t, err)
	return in
}

// causes joins what the findings with that start to their key say.
func causes(findings []fault.Finding, key string) string {
	var all []string
	for _, f := range findings {
		if strings.HasPrefix(f.Key, key) {
			all = append(all, f.Cause)
		}
	}
	return strings.Join(all, "\n")
}

func TestCapturedKeepsThePathAndNoSecret(t *testing.T) {
	t.Setenv("PATH", "/opt/node/bin::.:node_modules/.bin:/usr/bin:/opt/node/bin")
	t.Setenv("ANTHROPIC_API_KEY", "hush")
	t.Setenv("HTTPS_PROXY", "http://me:hush@proxy.invalid")
	t.Setenv("HTTP_PROXY", "http://proxy.invalid")
	env := service.Captured()
	if !slices.Contains(env, "PATH=/opt/node/bin:/usr/bin") || !slices.Contains(env, "HTTP_PROXY=http://proxy.invalid") ||
		strings.Contains(strings.Join(env, " "), "hush") {
		t.Errorf("captured %q", env)
	}
}

func TestPrefixFollowsTheFolder(t *testing.T) {
	h, link := newHome(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(string(h), link))
	if service.Prefix(h) != service.Prefix(home.Home(link)) || service.Prefix(h) == service.Prefix(newHome(t)) {
		t.Error("want one prefix for each folder, however it is spelt")
	}
}

func TestPlanRefusesALineBreak(t *testing.T) {
	if _, err := service.Plan("/srv/two\nlines", service.Systemd); fault.Code(err) != fault.ExitConfig {
		t.Errorf("got %v", err)
	}
}

func TestSilent(t *testing.T) {
	h := newHome(t)
	t.Setenv(world.ClockVar, h.Path("clock"))
	expect := func(when string, want bool) {
		t.Helper()
		if f, got := service.Silent(h); got != want || got != (causes(service.Check(h), "timers.silent") != "") {
			t.Errorf("%s: silent is %v: %v", when, got, f)
		}
	}
	expect("with no timers", false)
	must(t, service.Ticked(h))
	write(t, h.Path("clock"), "14m")
	expect("after two missed ticks", false)
	write(t, h.Path("clock"), "16m")
	expect("after three", true)
	must(t, service.Ticked(h))
	expect("after the next tick", false)

	// In sleep, only the wall clock moves.
	evening := time.Now().Add(-8 * time.Hour)
	must(t, os.Chtimes(h.Path("tick"), evening, evening))
	expect("on waking", false)
	write(t, h.Path("clock"), "32m")
	expect("three ticks after waking", true)
}
