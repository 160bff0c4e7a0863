//go:build real && linux

package test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
)

// A busyNight files tasks and sends mail while something goes wrong, and remembers what was acknowledged.
type busyNight struct {
	*crewtest.Crew
	t              *testing.T
	titles, sent   []string
	sentToTheAgent []string
}

func newBusyNight(t *testing.T) *busyNight {
	n := &busyNight{Crew: crewtest.New(t), t: t}
	n.Init("slots = 4", "attempts = 1000")
	n.Project("test -e src/start", "judge")
	n.Role("builder", `for i in 1 2 3; do echo "$CREW_TASK" >"src/$CREW_TASK.$i" || exit; done; crew-board done`, `owns = ["src/**"]`)
	n.Role("judge", "crew-board approve")
	n.Role("reader", `cat >"$OUT/read.$CREW_RUN"`)
	return n
}

// during keeps the crew busy for as long as trouble lasts. Any command may fail meanwhile.
func (n *busyNight) during(trouble func()) {
	ctx, over := context.WithCancel(context.Background())
	var busy sync.WaitGroup
	repeat := func(every time.Duration, do func(i int)) {
		busy.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				do(i)
				time.Sleep(every) // sets the load, and orders nothing
			}
		})
	}
	ok := func(name string, args ...string) bool { return n.Command(name, args...).Run() == nil }
	repeat(50*time.Millisecond, func(i int) {
		open, err := n.Command("crew-board", "list", "--role", "builder", "--status", "open").Output()
		args := []string{"add", fmt.Sprintf("<task %d>", i), "--role", "builder"}
		if last := bytes.LastIndex(open, []byte(`{"id":`)); last >= 0 && i%3 == 0 {
			id, _, _ := strings.Cut(string(open[last+len(`{"id":`):]), ",")
			args = append(args, "--after", id)
		}
		if err == nil && bytes.Count(open, []byte("\n")) < 4 && ok("crew-board", args...) {
			n.titles = append(n.titles, args[1])
		}
	})
	repeat(300*time.Millisecond, func(i int) {
		subject := fmt.Sprintf("<mail %d>", i)
		if ok("crew-mail", "send", "owner", "--subject", subject) {
			n.sent = append(n.sent, subject)
		}
		if i%3 == 0 && ok("crew-mail", "send", "reader", "--subject", subject) {
			n.sentToTheAgent = append(n.sentToTheAgent, subject)
		}
	})
	repeat(150*time.Millisecond, func(i int) {
		ok("dispatch")
		switch i % 10 {
		case 3:
			ok("crew", "resume") // so many failures open breakers
		case 6:
			ok("guardian")
		}
	})
	trouble()
	over()
	busy.Wait()
}

// processes lists what this crew runs: its programs and their git commands, or else everything.
func (n *busyNight) processes(toolkitOnly bool) (pids []int) {
	table, err := proc.Table()
	if err != nil {
		n.t.Fatal(err)
	}
	for _, p := range table {
		env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.PID))
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.PID))
		ours := bytes.Contains(env, []byte("CREW_HOME="+n.Home+"\x00")) || strings.HasPrefix(proc.MarkOf(p.PID), string(n.Home)+"#")
		if ours && (!toolkitOnly || filepath.Dir(program) == n.Bin || strings.HasPrefix(filepath.Base(program), "git")) {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// settle lets the night finish, and checks that nothing was lost or done twice.
func (n *busyNight) settle() {
	t := n.t
	n.Advance(time.Minute) // for runs that were claimed and never launched
	n.Do("crew", "resume")
	for range 3 { // a last failure may yet open a breaker
		n.Do("crew", "run", "--no-wait")
		n.Do("crew", "resume")
	}
	if left := n.Do("dispatch", "--explain", "--table"); left != "" {
		t.Fatalf("unfinished:\n%s\n%s", left, n.Do("crew", "status"))
	}
	log := n.Git("log", "main")
	board := n.Do("crew-board", "list", "--role", "builder", "--status", "done", "--table")
	for _, title := range n.titles {
		expect(t, title+" on the board", strings.Count(board, title), 1)
	}
	landed := 0
	for _, e := range n.Events(task.TaskAdded) {
		if e.Role == "builder" {
			landed++
			expect(t, fmt.Sprint("commits of task ", e.Task), strings.Count(log, fmt.Sprintf("Crew-Task: %d\n", e.Task)), 1)
			expect(t, "its file", read(t, n.Repo, "src", fmt.Sprint(e.Task, ".3")), fmt.Sprintln(e.Task))
		}
	}
	inbox := n.Do("crew-mail", "read", "owner", "--all")
	for _, subject := range n.sent {
		expect(t, subject, strings.Count(inbox, "Subject: "+subject), 1)
	}
	briefs := ""
	for _, e := range n.Events("run.ended") {
		if e.Role == "reader" && e.Outcome == task.OutDone {
			briefs += read(t, n.Out, fmt.Sprint("read.", e.Run))
		}
	}
	for _, subject := range n.sentToTheAgent {
		expect(t, subject+" in runs that ended well", strings.Count(briefs, subject), 1)
	}
	expect(t, "the owner's checkout", n.Git("status", "--porcelain"), "")
	n.Git("fsck", "--no-dangling")
	n.Do("crew-ledger", "verify")
	expect(t, "the integrity check", n.Do("sqlite3", "-cmd", ".timeout 10000", n.Home.BoardFile(), "PRAGMA integrity_check"), "ok")
	n.Await("no process left", func() bool { return len(n.processes(false)) == 0 })
	if landed < 5 {
		t.Errorf("only %d tasks landed: the night was not busy", landed)
	}
	t.Logf("%d tasks landed; %d acknowledged messages; %d events", landed, len(n.sent)+len(n.sentToTheAgent), len(n.Events("")))
}

// TestCrash kills the toolkit's processes at random, 200 times a night. The seed fixes the
// intervals and the choices; which process is alive at each moment is up to the machine.
func TestCrash(t *testing.T) {
	const aNight = 200
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("CREW_TEST_KILLS"), "400"))
	for seed := range uint64((kills + aNight - 1) / aNight) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			n, random := newBusyNight(t), rand.New(rand.NewPCG(seed, 0))
			n.during(func() {
				for killed := 0; killed < aNight; {
					time.Sleep(time.Duration(random.IntN(160_000)) * time.Microsecond)
					if pids := n.processes(true); len(pids) > 0 && syscall.Kill(pids[random.IntN(len(pids))], syscall.SIGKILL) == nil {
						killed++
					}
				}
			})
			n.settle()
		})
	}
}

// TestFullDisk fills the disk that holds the home, the repository and the temp folder, again and again.
func TestFullDisk(t *testing.T) {
	disk := t.TempDir()
	crewtest.Programs(t)
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=96m"); err != nil {
		t.Fatalf("mount a small disk, which needs root: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
	t.Setenv("TMPDIR", disk)
	n, random := newBusyNight(t), rand.New(rand.NewPCG(1, 0))
	filler := filepath.Join(disk, "filler")
	n.during(func() {
		for range 25 {
			time.Sleep(time.Duration(random.IntN(1200)) * time.Millisecond)
			f, err := os.Create(filler)
			for full := time.Now().Add(time.Duration(random.IntN(500)) * time.Millisecond); err == nil || time.Now().Before(full); {
				if _, err = f.Write(make([]byte, 1<<16)); err != nil {
					time.Sleep(time.Millisecond) // goes on taking what others free
				}
			}
			if !strings.Contains(err.Error(), "no space") || cmp.Or(f.Close(), os.Remove(filler)) != nil {
				t.Errorf("the disk did not fill: %v", err)
			}
		}
	})
	n.settle()
}
