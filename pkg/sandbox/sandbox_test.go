package sandbox

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestUnwrapUndoesWrap(t *testing.T) {
	p := Policy{Write: []string{"/a b", "--"}, Read: []string{"/x=y,z"}, Hide: []string{"/line\nbreak", "-h"}}
	argv := []string{"--write", "", "--", "--help"}
	got, gotArgv, err := Unwrap(p.Wrap("helper", argv)[1:])
	if err != nil || !reflect.DeepEqual(got, p) || !slices.Equal(gotArgv, argv) {
		t.Errorf("got %+v, %+v, %v", got, gotArgv, err)
	}
}

func TestTheCommandKeepsThePidAndItsSignals(t *testing.T) {
	w := newWorld(t)
	cmd := w.inside("sh", "-c", `printf %s $$; kill -TERM $$`)
	out, _ := w.run(cmd)
	if signal := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); out != fmt.Sprint(cmd.Process.Pid) || signal != syscall.SIGTERM {
		t.Errorf("pid %s ended by %v, want %d by TERM", out, signal, cmd.Process.Pid)
	}
}

func TestExitStatuses(t *testing.T) {
	w := newWorld(t)
	w.put(w.user+"/bin/mine", "#!/bin/sh\necho ran; exit 42\n")
	w.env = append(w.env, "PATH="+w.user+"/bin")
	for _, c := range []struct {
		words  string
		status int
		says   string
	}{
		{"-- mine", 42, "ran"},
		{"mine --help", 42, "ran"},
		{"-- absent", 127, "crew-confine: run absent: not found"},
		{"-- ./absent", 127, "not found"},
		{"-- /", 126, "must be a program"},
		{"--write .", 64, "name a command"},
		{"--wirte . mine", 64, "wirte"},
		{"--help", 0, "USAGE"},
		{"--version", 0, "crew-confine version dev"},
	} {
		out, status := w.run(w.outside(append([]string{w.helper}, strings.Fields(c.words)...)...))
		if status != c.status || !strings.Contains(out, c.says) {
			t.Errorf("%s: status %d and %q, want %d and %q", c.words, status, out, c.status, c.says)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	root := scratch(t)
	odd := root + `/a") (allow default) ("`
	w := world{T: t}
	w.put(odd+"/work/file", "")
	w.put(odd+"/docs/file", "")
	p := Policy{Write: []string{odd + "/work", odd + "/absent"}, Read: []string{odd + "/docs"}, Hide: []string{odd + "/work/key", odd}}
	words, err := p.seatbelt([]string{"/bin/echo", "-n"})
	must(t, err)
	profile, params, tail := words[2], words[3:len(words)-3], words[len(words)-3:]
	if words[0] != sandboxExec || words[1] != "-p" || !slices.Equal(tail, []string{"--", "/bin/echo", "-n"}) {
		t.Errorf("the call is %q", words)
	}
	if strings.Contains(profile, root) || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("the profile holds a path, or is unbalanced:\n%s", profile)
	}
	for pair := range slices.Chunk(params, 2) {
		name, path, _ := strings.Cut(pair[1], "=")
		profile = strings.Replace(profile, fmt.Sprintf("(param %q)", name), strings.Replace(path, odd, "ODD", 1), 1)
	}
	for _, want := range []string{
		"(deny " + seatbeltAccess + " (subpath ODD))\n" +
			"(allow file-read-data (subpath ODD/docs))\n" +
			"(allow " + seatbeltAccess + " (subpath ODD/work))\n" +
			"(deny " + seatbeltAccess + " (subpath ODD/work/key))\n",
		"(deny file-write-unlink (literal " + root + "))\n",
	} {
		if !strings.Contains(profile, want) {
			t.Errorf("the profile lacks\n%sin\n%s", want, profile)
		}
	}
	if strings.Contains(profile, "absent") || strings.Contains(profile, "(param") {
		t.Errorf("the profile grants a missing folder, or lacks a parameter:\n%s", profile)
	}
}

func TestCacheEnvKeepsASpaceFromMaven(t *testing.T) {
	for dir, want := range map[string]bool{"/cache": true, "/my cache": false} {
		env := CacheEnv(dir)
		if slices.Contains(env, "MAVEN_OPTS=-Duser.home="+dir+"/maven") != want || !slices.Contains(env, "GOCACHE="+dir+"/go-build") {
			t.Errorf("%s: %q", dir, env)
		}
	}
}
