package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

// A world is a throw-away user with a crew, under the policy of a run.
type world struct {
	*testing.T
	Policy
	helper                             string
	root, user, crew, work, tmp, cache string
	env                                []string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch is a folder whose path has no links, and is short enough for sockets.
func scratch(t testing.TB) string {
	dir, err := os.MkdirTemp("", "sb")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	return dir
}

// newWorld confines with the built crew-confine.
func newWorld(t *testing.T) *world {
	if err := Available(); err != nil {
		withoutSandbox(t, err)
	}
	root := scratch(t)
	w := &world{
		T: t, helper: filepath.Join(crewtest.Programs(t, "crew-confine"), "crew-confine"),
		root: root, user: root + "/user", crew: root + "/user/crew", work: root + "/user/crew/work/1",
		tmp: root + "/tmp/1", cache: root + "/user/crew/cache",
	}
	for _, dir := range []string{w.work, w.tmp, w.cache} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	for _, name := range []string{"crew/secrets.env", "crew/work/2/file", ".ssh/key", ".netrc", ".npmrc", "notes", "../tmp/2/file"} {
		w.put(filepath.Join(w.user, name), "text")
	}
	w.Policy = Policy{Write: []string{w.work, w.tmp, w.cache}, Hide: append(Credentials(w.user), w.crew, root+"/tmp")}
	w.env = append(CacheEnv(w.cache), "PATH="+os.Getenv("PATH"), "HOME="+w.user, "TMPDIR="+w.tmp,
		"CREW="+w.crew, "ROOT="+root, "LC_ALL=C", "GORACE=atexit_sleep_ms=0")
	return w
}

// withoutSandbox is what a test does on a system that cannot confine.
var withoutSandbox = (*testing.T).Skip

func (w *world) put(path, text string) {
	must(w, os.MkdirAll(filepath.Dir(path), 0o700))
	must(w, os.WriteFile(path, []byte(text), 0o700))
}

func (w *world) outside(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.work, w.env
	return cmd
}

func (w *world) inside(argv ...string) *exec.Cmd { return w.outside(w.Wrap(w.helper, argv)...) }

// run returns what cmd printed, and its exit status.
func (w *world) run(cmd *exec.Cmd) (output string, status int) {
	w.Helper()
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(w, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// allows requires that each script succeeds inside.
func (w *world) allows(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		if out, status := w.run(w.inside("sh", "-ec", script)); status != 0 {
			w.Errorf("%s: status %d\n%s", script, status, out)
		}
	}
}

// refuses requires that each script starts inside, and fails for want of permission.
func (w *world) refuses(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		out, status := w.run(w.inside("sh", "-ec", script))
		denied := false
		for _, cause := range []string{"permission denied", "not permitted", "cross-device"} {
			denied = denied || strings.Contains(strings.ToLower(out), cause)
		}
		if status == 0 || !denied || strings.Contains(out, "crew-confine:") {
			w.Errorf("%s: status %d, want a refusal\n%s", script, status, out)
		}
	}
}

// kernels are the sandboxes to test, each as a change to a new world.
var kernels = map[string]func(*world){"native": func(*world) {}}

func eachKernel(t *testing.T, body func(*world)) {
	t.Parallel()
	for name, adapt := range kernels {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			adapt(w)
			body(w)
		})
	}
}

// roles are what the test binary does when it is called by another name.
var roles = map[string]func(args []string) error{}

// program returns a path by which the test binary plays a role.
func (w *world) program(role string) string {
	self, err := os.Executable()
	must(w, err)
	link := filepath.Join(w.root, role)
	if missing(link) {
		must(w, os.Symlink(self, link))
	}
	return link
}

func TestMain(m *testing.M) {
	role, ok := roles[filepath.Base(os.Args[0])]
	if !ok {
		os.Exit(m.Run())
	}
	if err := role(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
