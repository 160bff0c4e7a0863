//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/run"
)

// looks is how often each report and page is asked for.
const looks = 11

func (b *bench) report(t *testing.T, c *crewtest.Crew) {
	peak := size(0)
	for _, p := range []*probe{
		newProbe(`\n19\d landed`, "crew", "report"),
		newProbe(`<b>19\d</b>landed`, "crew", "report", "--format", "html"),
		newProbe(`\n70000 landed`, "crew", "report", "--since", "400d"),
		newProbe(`"role":"judge","runs":70000,`, "crew-ledger", "cost"),
		newProbe(`"day":`, "crew-ledger", "cost", "--by", "day"),
		newProbe(`"task":`, "crew-ledger", "cost", "--by", "task"),
		newProbe(`"task":`, "crew-ledger", "cost", "--by", "task", "--since", "12h"),
		newProbe(`"role":"judge","runs":70000,`, "crew-ledger", "stats"),
		newProbe(`Now: done`, "crew-board", "why", "500"),
	} {
		for range looks {
			b.measure(t, c, p)
		}
		peak = max(peak, p.peak)
		b.add(alone(strings.Join(p.argv, " ")+", 1M events", p.wall.median()).wants(atMost(p.wall.median(), 200*ms)))
	}
	b.addSize("  peak RSS of them all", peak, 50*mb)
}

// dashboard times each page from the request to its last byte.
func (b *bench) dashboard(t *testing.T, c *crewtest.Crew) {
	const turn = `{"type":"assistant","message":{"content":[{"type":"text","text":"The form has a hidden field, which the handler also stores."}]}}`
	c.Write(c.Home.RunFile(1, run.TranscriptLog), strings.Repeat(turn+"\n", 40_000))
	figures, report, err := os.Pipe()
	check(t, err)
	defer figures.Close()
	defer report.Close()
	server := c.Command(b.tool("meter"), "/bin/sh", "-c", "echo $$; exec crew-web --port 0")
	server.ExtraFiles = []*os.File{report}
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	var pid int
	var site string
	_, err = fmt.Fscan(bufio.NewReader(out), &pid, &site)
	check(t, err)
	defer func() {
		check(t, syscall.Kill(pid, syscall.SIGTERM))
		check(t, server.Wait())
		var wall, cpu, peak int64
		_, err = fmt.Fscan(figures, &wall, &cpu, &peak)
		check(t, err)
		b.addSize("  peak RSS", size(peak), 50*mb)
	}()
	for _, page := range [][2]string{
		{"night", "gate log"}, {"night?since=30d", "Cost per day"}, {"board", "card done"}, {"cost", "By task"}, {"health", "tracks no remote"},
		{"task?id=500", `class="added"`}, {"run?id=1", "hidden field"}, {"metrics", `runs_total{role="judge"} 70000`},
	} {
		var times samples
		for range looks {
			began := time.Now()
			answer, err := http.Get(site + page[0])
			check(t, err)
			body, err := io.ReadAll(answer.Body)
			times = append(times, span(time.Since(began)))
			if check(t, answer.Body.Close()); err != nil || !strings.Contains(string(body), page[1]) {
				t.Fatalf("%s: %v; want %q in:\n%.2000s", page[0], err, page[1], body)
			}
		}
		b.add(alone("crew-web /"+page[0]+", 1M events", times.median()).wants(atMost(times.median(), 200*ms)))
	}
}
