//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// looks is how often each report and page is asked for.
const looks = 11

func (b *bench) report(t *testing.T) {
	c := bigCrew(t)
	addYear(t, c)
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
	b.dashboard(t, c)
	b.history(t, c)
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

// addYear has the finished tasks land one after another over a year, at whose end it sets the clock.
func addYear(t *testing.T, c *crewtest.Crew) {
	const batch, notes, year = 1000, 5, 365 * 24 * time.Hour
	c.Write(filepath.Join(c.Repo, "src", "form"), strings.Repeat("check(field)\n", 500))
	c.Git("add", ".")
	c.Git("commit", "-qm", "Check the fields")
	commit, dice, began := c.Git("rev-parse", "HEAD"), rand.New(rand.NewPCG(5, 6)), time.Now().UTC()
	db, err := board.Open(c.Home)
	check(t, err)
	defer db.Close()
	for first := int64(1); first <= finished; first += batch {
		check(t, db.Update("owner", func(tx *board.Tx) error {
			for id := first; id < first+batch; id++ {
				tx.Now = began.Add(year / finished * time.Duration(id))
				addRun(tx, task.Run{ID: 2*id - 1, Task: id, Role: workers[dice.IntN(len(workers))], Claim: task.Claim{Step: task.StepWork}}, task.OutDone)
				addRun(tx, task.Run{ID: 2 * id, Task: id, Role: "judge", Claim: task.Claim{Step: task.StepReview}}, task.OutApproved)
				tx.Events[5].Score = new(8)
				for _, ended := range []task.Event{tx.Events[2], tx.Events[5]} {
					ended.Usage = task.Usage{Tokens: task.Tokens{Input: 900, Output: 9000, CacheRead: 1e6, CacheWrite: 4e4}, CostUSD: new(dice.Float64()), Turns: 20}
				}
				tx.Events = append(tx.Events, task.Event{Type: "gate.passed", Task: id, Run: 2*id - 1})
				for range notes {
					tx.Events = append(tx.Events, task.Event{Type: task.TaskNoted, Task: id, Text: "The form also has a hidden field."})
				}
				tx.Finish(task.Task{ID: id, State: task.State{Landed: commit, Approver: "judge"}})
				check(t, tx.Flush())
			}
			return nil
		}))
	}
	if events, err := db.LastSeq(); err != nil || events < 1_000_000 {
		t.Fatalf("the board has %d events: %v", events, err)
	}
	c.Env = append(c.Env, world.ClockVar+"="+filepath.Join(c.Dir, "clock"))
	c.Advance(year)
}
