//go:build bench

package bench

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

// A probe is a command, and what it has cost so far.
type probe struct {
	argv []string
	// prints must match all that it prints, which shows that it did the work that is being timed.
	prints    *regexp.Regexp
	wall, cpu samples
	peak      size
}

func newProbe(prints string, argv ...string) *probe {
	return &probe{argv: argv, prints: regexp.MustCompile(prints)}
}

const nothing = `^$`

type samples []span

func (s samples) median() span { return slices.Sorted(slices.Values(s))[len(s)/2] }

// rounds is how often each quick command runs.
const rounds = 101

// race runs the probes in turn, again and again.
func (b *bench) race(t *testing.T, c *crewtest.Crew, probes ...*probe) {
	for range rounds {
		for _, p := range probes {
			b.measure(t, c, p)
		}
	}
}

// measure runs a probe once, and returns its output. That goes to a file, so that no reader competes for a core.
func (b *bench) measure(t *testing.T, c *crewtest.Crew, p *probe) string {
	t.Helper()
	program := c.Command(p.argv[0])
	check(t, program.Err)
	output, err := os.CreateTemp(c.Dir, "output")
	check(t, err)
	defer output.Close()
	figures, report, err := os.Pipe()
	check(t, err)
	defer figures.Close()
	defer report.Close()

	cmd := c.Command(b.tool("meter"), append([]string{program.Path}, p.argv[1:]...)...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, []*os.File{report}
	failed := cmd.Run()
	printed, err := io.ReadAll(io.NewSectionReader(output, 0, int64(mb)))
	check(t, err)
	if failed != nil || !p.prints.Match(printed) {
		t.Fatalf("%q: %v; want output that matches %s, got:\n%s", p.argv, failed, p.prints, printed)
	}
	var wall, cpu, peak int64
	_, err = fmt.Fscan(figures, &wall, &cpu, &peak)
	check(t, err)
	p.wall, p.cpu, p.peak = append(p.wall, span(wall)), append(p.cpu, span(cpu)), max(p.peak, size(peak))
	return strings.TrimSpace(string(printed))
}
