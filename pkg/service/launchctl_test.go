package service_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"howett.net/plist"

	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
)

// fakeLaunchd puts the stand-in for launchctl on PATH, and returns the folder of its state.
func fakeLaunchd(t *testing.T) string {
	bin, err := filepath.Abs("testdata/bin")
	must(t, err)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("LAUNCHD", t.TempDir())
	return os.Getenv("LAUNCHD")
}

func TestPlistsParseBack(t *testing.T) {
	type agent struct {
		Label, ProcessType, StandardErrorPath string
		ProgramArguments, WatchPaths          []string
		StartCalendarInterval                 []struct{ Minute int }
		KeepAlive                             struct{ PathState map[string]bool }
		AbandonProcessGroup                   bool
		EnvironmentVariables                  map[string]string
	}
	h := newHome(t)
	in := plan(t, h, service.Launchd)
	in.Programs = "/opt/" + awkward
	files, err := in.Files()
	must(t, err)
	if len(files) != len(service.Jobs) {
		t.Fatalf("got %d plists for %d jobs", len(files), len(service.Jobs))
	}
	for i, job := range service.Jobs {
		var got agent
		_, err := plist.Unmarshal([]byte(files[i].Text), &got)
		must(t, err)
		want := agent{
			Label: strings.TrimSuffix(filepath.Base(files[i].Path), ".plist"), ProcessType: "Interactive",
			StandardErrorPath: h.Path(job.Program + ".log"), AbandonProcessGroup: true,
			ProgramArguments:     append([]string{in.Programs + "/" + job.Program}, job.Args...),
			EnvironmentVariables: got.EnvironmentVariables,
		}
		for n := range 60 / job.Minutes {
			want.StartCalendarInterval = append(want.StartCalendarInterval, struct{ Minute int }{n * job.Minutes})
		}
		if job.Program == "dispatch" {
			want.WatchPaths, want.KeepAlive.PathState = []string{h.WakeFile()}, map[string]bool{h.WakeFile(): true}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		if env := got.EnvironmentVariables; env[home.HomeVar] != string(h) || env["PATH"] == "" || env[service.LauncherVar] != "launchd" {
			t.Errorf("%s gets %v", job.Program, env)
		}
	}
}

func TestLaunchdInstallRetriesAfterBootout(t *testing.T) {
	state, h := fakeLaunchd(t), newHome(t)
	in := plan(t, h, service.Launchd)
	must(t, in.Install())
	in.Programs = "/moved"
	must(t, in.Install())
	if got, want := strings.Count(read(state+"/calls"), "bootstrap"), 3*len(service.Jobs); got != want {
		t.Errorf("%d bootstraps, want %d", got, want)
	}
	dispatch := filepath.Join(state, service.Prefix(h)+"dispatch")
	if !strings.Contains(read(dispatch), "/moved/dispatch") || !exists(h.WakeFile()) {
		t.Error("want the new plist loaded and a tick asked for")
	}
	must(t, os.Remove(dispatch))
	findings := service.Check(h)
	if causes(findings, "timers.unit") != filepath.Base(dispatch)+" is not loaded" || !strings.Contains(causes(findings, "timers.program"), "/moved/watchdog") {
		t.Errorf("got %v", findings)
	}
}

func TestLaunchdInstallConfirms(t *testing.T) {
	write(t, fakeLaunchd(t)+"/forgetful", "")
	if err := plan(t, newHome(t), service.Launchd).Install(); err == nil || !strings.Contains(err.Error(), "is not loaded") {
		t.Errorf("got %v", err)
	}
}

func TestUninstallTakesOnlyItsOwnHome(t *testing.T) {
	state, h, other := fakeLaunchd(t), newHome(t), newHome(t)
	in := plan(t, h, service.Launchd)
	retired := filepath.Join(in.Dir, service.Prefix(h)+"retired.plist")
	write(t, retired, "")
	must(t, in.Install())
	must(t, plan(t, other, service.Launchd).Install())
	for _, entry := range in.Environ { // as a tick has it
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	if exists(retired) || service.Dismissed(h) {
		t.Error("want another version's job gone, and this one's ticks at work")
	}

	clone := newHome(t)
	write(t, clone.Path("installed.json"), read(h.Path("installed.json")))
	if _, ok := service.Installed(clone); ok {
		t.Error("a copy of the home counts as installed")
	}

	for _, want := range []int{len(service.Jobs), 0} {
		if removed, err := service.Uninstall(h); err != nil || len(removed) != want {
			t.Errorf("removed %q, want %d files: %v", removed, want, err)
		}
	}
	if exists(filepath.Join(state, service.Prefix(h)+"dispatch")) || !service.Dismissed(h) || len(service.Check(h)) > 0 {
		t.Error("the home is still installed")
	}
	if _, ok := service.Installed(other); !ok || causes(service.Check(other), "timers.unit") != "" {
		t.Error("the other home was disturbed")
	}
}
