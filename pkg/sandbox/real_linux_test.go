//go:build real

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nightcrew/pkg/crewtest"
)

func init() { withoutSandbox = (*testing.T).Fatal }

// bothEnds runs body under the newest sandbox and the oldest, which has the strictest filter.
func bothEnds(t *testing.T, body func(*world)) {
	w := newWorld(t) // one world, so that the second build finds a warm cache
	for _, kernel := range []string{"native", "abi3"} {
		t.Run(kernel, func(t *testing.T) {
			w := *w
			w.T, w.work = t, filepath.Join(w.work, kernel)
			must(t, os.Mkdir(w.work, 0o700))
			kernels[kernel](&w)
			body(&w)
		})
	}
}

func TestGoTestWorksInside(t *testing.T) {
	bothEnds(t, func(w *world) {
		w.put(w.work+"/go.mod", "module app\n")
		w.put(w.work+"/app_test.go", "package app\nimport \"testing\"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n")
		w.allows(`GOPROXY=off go test -count=1 ./...; test -s "$CREW/cache/go-build/README"`)
	})
}

func TestNpmInstallWorksInside(t *testing.T) {
	bothEnds(t, func(w *world) {
		w.put(w.work+"/lib/package.json", `{"name": "lib", "version": "1.0.0", "scripts": {"postinstall": "echo exports.n=7 >index.js"}}`)
		w.put(w.work+"/package.json", `{"name": "app"}`)
		w.allows(`export npm_config_offline=true npm_config_update_notifier=false
			npm pack ./lib; npm install --no-audit ./lib-1.0.0.tgz
			test "$(node -p 'require("lib").n')" = 7; test -d "$CREW/cache/npm/_cacache"`)
	})
}

func TestPythonVenvWorksInside(t *testing.T) {
	bothEnds(t, func(w *world) {
		const info = "/lib/lib-1.dist-info/"
		w.put(w.work+"/lib/seven.py", "n = 7\n")
		w.put(w.work+info+"METADATA", "Metadata-Version: 2.1\nName: lib\nVersion: 1\n")
		w.put(w.work+info+"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
		w.put(w.work+info+"RECORD", "")
		w.allows(`python3 -m venv venv; . venv/bin/activate
			python -m zipfile -c lib-1-py3-none-any.whl lib/*
			pip install --no-index --disable-pip-version-check lib-1-py3-none-any.whl
			python -c 'import seven, multiprocessing as m; assert m.get_context("fork").Pool(1).apply(abs, [seven.n]) == 7'`)
	})
}

func TestGitClonesAndCommitsButCannotPush(t *testing.T) {
	bothEnds(t, func(w *world) {
		w.put(w.user+"/.gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n")
		must(w, w.outside("sh", "-ec", `git init ~/repo; git -C ~/repo commit --allow-empty -m first`).Run())
		w.allows(`git clone ~/repo .; echo a >file; git add file; git commit -m second; git gc`,
			`! git push origin HEAD:refs/heads/new; test -z "$(git -C ~/repo branch --list new)"`)
	})
}

func TestTheSystemdUserManagerIsOutOfReach(t *testing.T) {
	eachKernel(t, func(w *world) {
		script := `systemd-run --user --wait --quiet touch "$0/outside"; "$@" systemd-run --user --wait touch "$0/inside"`
		argv := []string{filepath.Join(crewtest.Root(), "scripts", "with-systemd"), "sh", "-ec", script, w.user}
		out, status := w.run(w.outside(append(argv, w.Wrap(w.helper, nil)...)...))
		if status == 0 || !strings.Contains(out, "Failed to connect") || missing(w.user+"/outside") || !missing(w.user+"/inside") {
			w.Errorf("status %d: %s", status, out)
		}
	})
}

func TestSignallingEveryoneReachesNobodyOutside(t *testing.T) {
	eachKernel(t, func(w *world) {
		// In a pid namespace, "everyone" is the one sleeper. Its status tells which signal came first.
		script := `sleep 60 & "$@"; kill -TERM $!; wait $!`
		cmd := w.outside(append([]string{"sh", "-c", script, "sh"}, w.Wrap(w.helper, []string{"sh", "-c", "kill -KILL -1"})...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID}
		if out, status := w.run(cmd); status != 128+int(syscall.SIGTERM) || strings.Contains(out, "crew-confine:") {
			w.Errorf("status %d: %s", status, out)
		}
	})
}

func TestOtherDevicesAreShut(t *testing.T) {
	eachKernel(t, func(w *world) {
		// A private /dev, whose "disk" has the numbers of /dev/zero.
		script := `mount -t tmpfs dev /dev; mknod /dev/zero c 1 5; mknod /dev/null c 1 3; mknod /dev/disk c 1 5
			head -c1 /dev/disk; "$@" head -c1 /dev/zero; ! "$@" head -c1 /dev/disk; ! "$@" sh -c 'echo >/dev/disk'`
		cmd := w.outside(append([]string{"sh", "-ec", script, "sh"}, w.Wrap(w.helper, nil)...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		if out, status := w.run(cmd); status != 0 || strings.Count(out, "Permission denied") != 2 {
			w.Errorf("status %d: %s", status, out)
		}
	})
}
