// Package packaging tests what every installation promises. pack makes them.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"nightcrew/packaging/manual"
	"nightcrew/pkg/crewtest"
)

// programs names every program of the toolkit.
func programs(t *testing.T) (names []string) {
	sources, err := filepath.Glob(filepath.Join(crewtest.Root(), "cmd", "*", "main.go"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("found no programs: %v", err)
	}
	for _, source := range sources {
		names = append(names, filepath.Base(filepath.Dir(source)))
	}
	return names
}

var example = regexp.MustCompile(`(?m)^Examples?:\n +\S`)

func TestEveryProgramExplainsItself(t *testing.T) {
	bin := crewtest.Programs(t)
	for _, name := range programs(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			version := exec.Command(filepath.Join(bin, name), "--version")
			version.Env, version.Stderr = []string{}, os.Stderr // it must need no home
			if said, err := version.Output(); err != nil || string(said) != name+" version dev\n" {
				t.Errorf("--version printed %q: %v", said, err)
			}
			program, err := manual.Read(version.Path)
			if err != nil {
				t.Fatal(err)
			}
			for c := range program.All() {
				if !example.MatchString(c.Description) {
					t.Errorf("`%s --help` has no line \"Example:\" with an indented command below it", c.Path)
				}
			}
		})
	}
}
