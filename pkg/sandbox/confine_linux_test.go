package sandbox

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/fault"
)

// allowsIf requires that the scripts work where ok, and are refused elsewhere.
func (w *world) allowsIf(ok bool, scripts ...string) {
	w.Helper()
	if ok {
		w.allows(scripts...)
	} else {
		w.refuses(scripts...)
	}
}

func TestSocketsOutsideAreOutOfReach(t *testing.T) {
	eachKernel(t, func(w *world) {
		for _, address := range []string{w.user + "/agent.sock", w.root + "/tmp/2/s", "@" + w.root, w.tmp + "/s"} {
			server, err := net.Listen("unix", address)
			must(w, err)
			defer server.Close()
			must(w, dial("unix", address))
			w.allowsIf(address == w.tmp+"/s" && w.has(abiSockets), w.probe("dial", address))
		}
		server, err := net.ListenPacket("unixgram", w.user+"/notify.sock")
		must(w, err)
		defer server.Close()
		w.refuses(w.probe("datagram", server.LocalAddr()))
		w.allows(w.probe("pair", ""), w.probe("serve", "tcp"))
		w.allowsIf(w.has(abiSockets), w.probe("serve", "unix"))
		if !w.has(abiSockets) {
			w.refuses(w.probe("ring", ""))
		}
	})
}

func TestProcessesOutsideAreOutOfReach(t *testing.T) {
	eachKernel(t, func(w *world) {
		bystander := w.outside("cat")
		stdin, err := bystander.StdinPipe()
		must(w, err)
		must(w, bystander.Start())
		pid := bystander.Process.Pid
		w.refuses(fmt.Sprintf("cat /proc/%d/environ", pid), fmt.Sprintf("echo a >/proc/%d/fd/0", pid),
			`cat "/proc/self/root$CREW/secrets.env"`, w.probe("limit", pid))
		w.allowsIf(!w.has(abiScopes), fmt.Sprint("kill -CONT ", pid))
		w.allows(`sleep 60 & kill -KILL $!; ! wait $!`, w.probe("limit", 0), `cat /proc/self/environ`)
		must(w, stdin.Close())
		must(w, bystander.Wait())
	})
}

func TestSideDoors(t *testing.T) {
	eachKernel(t, func(w *world) {
		w.refuses(w.probe("truncate", w.user+"/notes"), w.probe("type", ""), w.probe("keyring", ""), `mknod null c 1 3`,
			fmt.Sprintf(`'%s' --write ~ sh -c 'echo a >~/notes'`, w.helper))
		w.allows(w.probe("pty", ""), `f=$(mktemp -p /dev/shm); echo a >"$f"; rm "$f"`,
			`grep -q '^CapPrm:.0000000000000[04]' /proc/self/status`)
	})
}

func TestACrowdedTempFolderKeepsItsFolders(t *testing.T) {
	w := newWorld(t)
	w.put(w.root+"/repo/file", "text")
	for i := range crowd {
		w.put(fmt.Sprint(w.root, "/", i), "")
	}
	w.allows(`cat "$ROOT/0" "$ROOT/repo/file"`)
	must(t, os.Chmod(w.root, 0o700|os.ModeSticky))
	w.allows(`cat "$ROOT/repo/file"`)
	w.refuses(`cat "$ROOT/0"`, `cat "$ROOT/tmp/2/file"`)
}

func TestAHiddenProgramIsNotRun(t *testing.T) {
	w := newWorld(t)
	w.put(w.crew+"/tool", "#!/bin/sh\n")
	if out, status := w.run(w.inside(w.crew + "/tool")); status != ExitCannotRun || !strings.Contains(out, "hidden") {
		t.Errorf("status %d: %s", status, out)
	}
}

func TestAWeakKernelRunsNothing(t *testing.T) {
	w := newWorld(t)
	for _, kernel := range []string{"abi0", "abi2"} {
		w.helper = w.program(kernel)
		out, status := w.run(w.inside("touch", "ran"))
		if status != fault.ExitConfig || !strings.Contains(out, "`confine = false`") || !missing(w.work+"/ran") {
			t.Errorf("%s: status %d: %s", kernel, status, out)
		}
	}
}

func TestGapsFollowTheKernel(t *testing.T) {
	defer func(abi int) { newestABI = abi }(newestABI)
	for abi, want := range map[int]int{abiIoctl: 2, abiScopes: 1, abiSockets: 0} {
		if newestABI = abi; landlockABI() == abi && len(Gaps()) != want {
			t.Errorf("ABI %d has the gaps %v, want %d", abi, Gaps(), want)
		}
	}
}
