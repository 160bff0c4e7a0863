//go:build bench

// Package bench measures the programs in bin/ against their targets: `make bench`.
//
// Every figure is of a whole process. Programs take turns with their peers, so that a busy machine
// slows both, and each figure is a median, except memory, which is the highest seen. A missed
// target is printed and fails nothing; a command that fails, or does not do its work, fails the run.
package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/world"
)

// A bench is what the measurements share.
type bench struct {
	table
	// tools holds the programs of testdata.
	tools string
}

func TestBench(t *testing.T) {
	b := &bench{tools: t.TempDir()}
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", b.tools,
		"./testdata/bare", "./testdata/baresqlite", "./testdata/meter", "./testdata/stamp")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("board", b.board)
	t.Run("dispatch", b.idleTick)
	t.Run("handoff", b.handOff)
	t.Run("slots", b.slots)
	t.Run("builder", b.builderRequest)
	t.Run("conductor", b.conductorRequest)
	t.Run("flood", b.flood)
	t.Run("watchdog", b.watchdog)
	t.Run("memory", b.memory)
	t.Run("chat", b.chat)
	t.Run("rehearse", b.rehearse)
	t.Run("repository", b.bigRepo)
	t.Run("year", b.yearOld)
	check(t, b.print(os.Stdout))
}

func (b *bench) tool(name string) string { return filepath.Join(b.tools, name) }

// newCrew is a home as `crew init` makes it, run by the programs in bin/ on the real clock.
func newCrew(t *testing.T) *crewtest.Crew {
	c := crewtest.New(t)
	c.Bin = filepath.Join(crewtest.Root(), "bin")
	c.Env = append(c.Env, "PATH="+c.Bin+":"+os.Getenv("PATH"), world.ClockVar+"=")
	c.Do("crew", "init")
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
