//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/run"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

const messages, facts, files = 50_000, 5000, 20_000

// yearOld has the measurements that share a year-old crew. Its guardian has not run yet.
func (b *bench) yearOld(t *testing.T) {
	c := bigCrew(t)
	addFiles(c)
	addYear(t, c)
	addMail(t, c)
	addFacts(c)
	for id := int64(2 * finished * 11 / 12); id <= 2*finished; id++ { // logs are kept for a month
		c.Write(c.Home.RunFile(id, run.TranscriptLog), "")
	}
	for _, part := range []struct {
		name    string
		measure func(*testing.T, *crewtest.Crew)
	}{{"guardian", b.guardian}, {"report", b.report}, {"dashboard", b.dashboard}, {"commands", b.commands}, {"whole", b.whole}} {
		t.Run(part.name, func(t *testing.T) { part.measure(t, c) })
	}
}

func (b *bench) guardian(t *testing.T, c *crewtest.Crew) {
	deep, pass := newProbe("", "guardian"), newProbe(nothing, "guardian") // the first may rotate the ledger, and say so
	b.measure(t, c, deep)
	b.race(t, c, pass)
	b.add(alone("guardian, healthy, 1M events", pass.wall.median()).wants(atMost(pass.wall.median(), 50*ms)))
	b.add(alone("  peak RSS", pass.peak))
	b.add(alone("  a first deep pass, with backup", deep.wall.median()))
}

// whole times, once each, the commands whose job is to read all that there is.
func (b *bench) whole(t *testing.T, c *crewtest.Crew) {
	c.Write(c.Home.SecretsFile(), "ANTHROPIC_API_KEY=made-up-key\n")
	c.Env = append(c.Env, "PATH="+c.Bin+":"+filepath.Dir(crewtest.Claude(t))+":"+os.Getenv("PATH"))
	for _, p := range []*probe{
		newProbe("", "crew", "doctor"),
		newProbe("service-0", "crew-memory", "list"),
		newProbe(nothing, "crew-memory", "lint"),
		newProbe("form 1 ", "crew-board", "list"),
		newProbe("form 1 ", "crew-board", "export"),
		newProbe(`10\d{5} events`, "crew-ledger", "verify"),
		newProbe("Restored from .*board-", "crew", "restore"),
		newProbe("Restored from the ledger alone", "crew", "restore", "--no-backup"),
	} {
		b.measure(t, c, p)
		b.add(alone(strings.Join(p.argv, " ")+", year-old", p.wall.median()))
		b.add(alone("  peak RSS", p.peak))
	}
}

// addFiles makes the repository a large one, packed as git leaves it in time.
func addFiles(c *crewtest.Crew) {
	for i := range files {
		c.Write(filepath.Join(c.Repo, "lib", fmt.Sprint(i%30), fmt.Sprint(i%1000), fmt.Sprintf("form%d.js", i)),
			strings.Repeat(fmt.Sprintf("export const field%d = check(form, %[1]d)\n", i), 1+i%150))
	}
	c.Git("add", ".")
	c.Git("-c", "gc.auto=0", "commit", "-qm", "Add the forms")
	c.Git("gc", "-q")
}

// addMail fills four mailboxes with messages that were read.
func addMail(t *testing.T, c *crewtest.Crew) {
	for i := range messages {
		to := []string{"owner", "chief", "sage", "builder"}[i%4]
		key, raw, err := mail.Message{From: "judge", To: to, Subject: fmt.Sprint("Form ", i), Body: "It has a hidden field."}.Compose()
		check(t, err)
		c.Write(filepath.Join(c.Home.Mailbox(to), "cur", key+":2,S"), string(raw))
	}
}

func addFacts(c *crewtest.Crew) {
	for i := range facts {
		c.Write(c.Home.Path("memory", fmt.Sprintf("service-%d.md", i)), fmt.Sprintf(
			"---\ndescription: Service %d keeps its retry limit in its own table, which a deploy resets\ntype: fact\nrole: %s\n---\n\n%sIts code is key%dx.\n",
			i, []string{"builder", "judge", "scout"}[i%3], strings.Repeat("Read the table before you change the limit, and see [[service-0]].\n", 8), i))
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

// addRun records a whole run, and leaves its task's state as it is.
func addRun(tx *board.Tx, r task.Run, outcome task.Outcome) {
	r.Project, r.Model, r.Claimed = "app", "opus", tx.Now
	started, ended := r.Event("started", ""), r.Event("ended", "")
	started.Start = &task.Start{Started: tx.Now}
	ended.Ending = &task.Ending{Outcome: outcome, Ended: tx.Now, Usage: task.Usage{CostUSD: new(0.0)}}
	tx.Events = append(tx.Events, task.Task{}.Claimed(r), started, ended)
}
