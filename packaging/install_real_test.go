//go:build real

package packaging

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

const version = "v1.2.3"

// runMake runs in the developer's own environment, for Go's caches.
func runMake(c *crewtest.Crew, args ...string) {
	builder := *c
	builder.Env = os.Environ()
	builder.Do("make", append([]string{"-C", crewtest.Root(), "VERSION=" + version}, args...)...)
}

// use leaves the crew no programs but the system's and those in prefix.
func use(c *crewtest.Crew, prefix string) {
	c.Bin = filepath.Join(prefix, "bin")
	c.Env = append(c.Env, "PATH="+c.Bin+":/usr/bin:/bin", "XDG_DATA_DIRS="+prefix+"/share:/usr/share", "LANG=C.UTF-8")
}

func filesBelow(t *testing.T, dir string) (paths []string) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// works lands a change, for which the programs must find each other, and reads every man page.
// The role runs meanwhile before it hands in its work.
func works(t *testing.T, c *crewtest.Crew, meanwhile func()) {
	c.Init()
	c.Project("test -e src/new", "")
	c.Role("writer", `touch src/new "$OUT/started"; await go; crew-board done`, `owns = ["src/**"]`)
	id := c.Do("crew", "board", "add", "Write a file", "--role", "writer")
	c.Do("crew", "dispatch")
	c.Await("the run", func() bool { return slices.Contains(filesBelow(t, c.Out), "started") })
	meanwhile()
	c.Write(filepath.Join(c.Out, "go"), "")
	c.Do("crew-board", "wait", id, "--timeout", "1m")
	c.Git("cat-file", "-e", "main:src/new")
	c.Do("crew", "watchdog", "--check")

	for _, name := range filesBelow(t, c.Bin) {
		if said := c.Do(name, "--version"); !strings.HasSuffix(said, " version "+version) {
			t.Errorf("%s --version printed %q", name, said)
		}
		man := c.Command("man", "--warnings=w", "1", name) // found through PATH alone
		var warnings strings.Builder
		man.Stderr = &warnings
		page, err := man.Output()
		if err != nil || warnings.Len() > 0 || !strings.Contains(string(page), name+" - ") {
			t.Errorf("man %s: %v\n%s%s", name, err, &warnings, page)
		}
	}
}

func TestMakeInstall(t *testing.T) {
	c := crewtest.New(t)
	stage := filepath.Join(c.Dir, "stage")
	where := []string{"DESTDIR=" + stage, "PREFIX=/opt/night crew"}
	runMake(c, append(where, "install")...)
	use(c, stage+"/opt/night crew")
	for _, name := range programs(t) {
		if !slices.Contains(filesBelow(t, c.Bin), name) {
			t.Errorf("%s is not on PATH", name)
		}
	}
	works(t, c, func() { runMake(c, append(where, "install")...) })
	completes(t, c, "share/zsh/site-functions")

	runMake(c, append(where, "uninstall")...)
	if left := filesBelow(t, stage); len(left) > 0 {
		t.Errorf("uninstall left %q", left)
	}
}

func TestMakeDist(t *testing.T) {
	maker := crewtest.New(t)
	runMake(maker, "dist", "DIST="+maker.Out, "PLATFORMS=linux/"+runtime.GOARCH)
	if checked := maker.Do("sh", "-c", `cd "$OUT" && sha256sum --check SHA256SUMS`); strings.Count(checked, ": OK") != 2 {
		t.Errorf("the checksums cover:\n%s", checked)
	}

	t.Run("tarball", func(t *testing.T) {
		c, name := crewtest.New(t), "nightcrew-"+version+"-linux-"+runtime.GOARCH
		c.Do("tar", "-xzf", filepath.Join(maker.Out, name+".tar.gz"))
		use(c, filepath.Join(c.Dir, name))
		works(t, c, func() {})
	})

	t.Run("deb", func(t *testing.T) {
		c := crewtest.New(t)
		c.Do("dpkg-deb", "--extract", filepath.Join(maker.Out, "nightcrew_1.2.3_"+runtime.GOARCH+".deb"), "root")
		for _, path := range filesBelow(t, filepath.Join(c.Dir, "root")) {
			name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "_"), ".")
			private := strings.Contains(path, "/nightcrew/")
			if !private && slices.Contains([]string{"watchdog", "dispatch", "guardian"}, name) {
				t.Errorf("/%s takes or shadows another package's name", path)
			}
		}
		use(c, filepath.Join(c.Dir, "root", "usr"))
		works(t, c, func() {})
		completes(t, c, "share/zsh/vendor-completions")
	})
}
