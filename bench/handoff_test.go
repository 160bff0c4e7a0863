//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"nightcrew/pkg/crewtest"
)

const chains, links = 3, 12

// hops are the gaps between the commands of a chain of tasks, each of which waits for the one before.
type hops struct{ idle, whole samples }

// A scheduler runs a chain of tasks, each of which is the command that it is given.
type scheduler struct {
	name string
	// needs is a program without which it is left out.
	needs string
	start func(*testing.T, *crewtest.Crew)
	chain func(t *testing.T, c *crewtest.Crew, command string)
	hops
}

// handOff times the same chain under `crew run`, under the installed timers, and under the peers.
func (b *bench) handOff(t *testing.T) {
	c := newCrew(t)
	stamps := filepath.Join(c.Out, "stamps")
	stamp := fmt.Sprintf("%q >>%q", b.tool("stamp"), stamps)
	c.Role("link", stamp+"; crew-board done; "+stamp)
	crew := &scheduler{chain: underCrewRun}
	systemd := &scheduler{name: "systemd", needs: "systemctl", chain: underSystemd}
	pueue := &scheduler{name: "pueue", needs: "pueued", start: startPueue, chain: underPueue}
	spooler := &scheduler{name: "task-spooler", needs: "tsp", start: startSpooler, chain: underSpooler}
	all := []*scheduler{crew}
	for _, s := range []*scheduler{systemd, pueue, spooler} {
		if _, err := exec.LookPath(s.needs); err != nil || s == systemd && os.Geteuid() != 0 {
			b.add(row{what: "hand-off under " + s.name, figure: "not run", peer: "needs " + s.needs + ", and systemd root"})
			continue
		}
		if all = append(all, s); s.start != nil {
			s.start(t, c)
		}
	}
	for range chains {
		for _, s := range all {
			s.chain(t, c, stamp+"; "+stamp)
			s.collect(t, stamps)
		}
	}
	compare := func(what string, own, peer *scheduler, limit ratio) {
		if own.idle == nil || peer.idle == nil {
			return
		}
		for _, r := range []struct {
			what       string
			own, peers samples
		}{{what + ", end to next start", own.idle, peer.idle}, {"  start to start, verdict included", own.whole, peer.whole}} {
			if limit == 0 {
				b.add(beside(r.what, r.own.median(), peer.name, r.peers.median()))
			} else {
				b.addRatio(r.what, r.own.median(), peer.name, r.peers.median(), limit)
			}
		}
	}
	b.add(alone("hand-off, end to next start", crew.idle.median()).wants(atMost(crew.idle.median(), 60*ms)))
	compare("hand-off", crew, pueue, 0.2)
	compare("hand-off", crew, spooler, 0.5)
	compare("hand-off under systemd", systemd, pueue, 0)
}

// chain files tasks through a command that prints an id, and returns the last.
func chain(c *crewtest.Crew, add []string, after string, what ...string) (id string) {
	var flags []string
	for range links {
		id = c.Do(add[0], slices.Concat(add[1:], flags, []string{"--"}, what)...)
		flags = []string{after, id}
	}
	return id
}

func fileLinks(c *crewtest.Crew) string {
	return chain(c, []string{"crew-board", "add", "--role=link"}, "--after", "A link")
}

func underCrewRun(_ *testing.T, c *crewtest.Crew, _ string) {
	fileLinks(c)
	c.Do("crew", "run")
}

func underSystemd(_ *testing.T, c *crewtest.Crew, _ string) {
	c.Do(filepath.Join(crewtest.Root(), "scripts", "with-systemd"), "env", "CREW_HOME="+string(c.Home),
		"sh", "-ec", `crew install; crew-board wait "$0" --timeout 1m; crew uninstall`, fileLinks(c))
}

func underPueue(_ *testing.T, c *crewtest.Crew, command string) {
	c.Do("pueue", "pause")
	chain(c, []string{"pueue", "add", "--print-task-id"}, "--after", command)
	c.Do("pueue", "start")
	c.Do("pueue", "wait")
}

// underSpooler keeps the one slot taken until the chain is filed, since task-spooler has no pause.
func underSpooler(t *testing.T, c *crewtest.Crew, command string) {
	gate := filepath.Join(t.TempDir(), "gate")
	check(t, syscall.Mkfifo(gate, 0o600))
	c.Do("tsp", "cat", gate)
	last := chain(c, []string{"tsp"}, "-D", "sh", "-c", command)
	c.Write(gate, "")
	c.Do("tsp", "-w", last)
}

func startSpooler(t *testing.T, c *crewtest.Crew) {
	c.Env = append(c.Env, "TS_SOCKET="+filepath.Join(c.Dir, "spooler"))
	t.Cleanup(func() { c.Do("tsp", "-K") })
}

// collect takes the file in which each command of one chain stamped its start and its end.
func (h *hops) collect(t *testing.T, file string) {
	text, err := os.ReadFile(file)
	check(t, err)
	check(t, os.Remove(file))
	var at []span
	for word := range strings.FieldsSeq(string(text)) {
		n, err := strconv.ParseInt(word, 10, 64)
		check(t, err)
		at = append(at, span(n))
	}
	if len(at) != 2*links {
		t.Fatalf("%d commands left %d stamps", links, len(at))
	}
	for start := 2; start < len(at); start += 2 {
		h.idle, h.whole = append(h.idle, at[start]-at[start-1]), append(h.whole, at[start]-at[start-2])
	}
}

// startPueue runs a daemon with a configuration, a state and a socket of its own.
func startPueue(t *testing.T, c *crewtest.Crew) {
	dir := filepath.Join(c.Dir, "pueue")
	config, socket := filepath.Join(dir, "pueue.yml"), filepath.Join(dir, "socket")
	c.Write(config, fmt.Sprintf("shared:\n  pueue_directory: %[1]q\n  runtime_directory: %[1]q\n  unix_socket_path: %q\n", dir, socket))
	c.Env = append(c.Env, "PUEUE_CONFIG_PATH="+config)
	daemon := c.Command("pueued")
	check(t, daemon.Start())
	t.Cleanup(func() { end(daemon) })
	c.Await("pueue's daemon", func() bool { return c.Command("pueue", "status").Run() == nil })
}

// end stops a process that the benchmark keeps running. How it ends says nothing.
func end(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
