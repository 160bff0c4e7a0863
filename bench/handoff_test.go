//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

const chains, links = 3, 12

// hops are the gaps between the commands of a chain of tasks, each of which waits for the one before.
type hops struct{ idle, whole samples }

// handOff times a chain under `crew run`, and the same chain under pueue.
func (b *bench) handOff(t *testing.T) {
	c := newCrew(t)
	stamps := filepath.Join(c.Out, "stamps")
	stamp := fmt.Sprintf("%q >>%q", b.tool("stamp"), stamps)
	c.Role("link", stamp+"; crew-board done; "+stamp)
	_, missing := exec.LookPath("pueued")
	if missing == nil {
		startPueue(t, c)
	}
	var crew, pueue hops
	for range chains {
		chain(c, "crew-board", "--role=link", "A link")
		c.Do("crew", "run")
		crew.collect(t, stamps)
		if missing == nil {
			c.Do("pueue", "pause")
			chain(c, "pueue", "--print-task-id", stamp+"; "+stamp)
			c.Do("pueue", "start")
			c.Do("pueue", "wait")
			pueue.collect(t, stamps)
		}
	}
	add := func(what string, own, peers samples) {
		r := alone(what, own.median())
		if r.peer = "pueue not installed"; missing == nil {
			r = beside(what, own.median(), "pueue", peers.median())
		}
		b.add(r.wants(atMost(own.median(), 60*ms)))
	}
	add("hand-off, end to next start", crew.idle, pueue.idle)
	add("  start to start, verdict included", crew.whole, pueue.whole)
}

// chain files tasks through a program whose add prints an id and takes --after.
func chain(c *crewtest.Crew, program, flag, what string) {
	id := c.Do(program, "add", flag, what)
	for range links - 1 {
		id = c.Do(program, "add", flag, "--after", id, "--", what)
	}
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
