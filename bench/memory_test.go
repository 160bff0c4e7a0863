//go:build bench

package bench

import (
	"os"
	"strings"
	"testing"
)

func (b *bench) memory(t *testing.T) {
	c := newCrew(t)
	index := []string{"crew-memory", "index", "--role", "builder", "--about", "Fix the retry limit of service 4321"}
	empty := newProbe(nothing, index...)
	b.race(t, c, empty)
	addFacts(c)
	const shows = `(?s)- service-4321 .*\d{4} more are left out`
	cold, warm := newProbe(shows, index...), newProbe(shows, index...)
	search := newProbe(`^\{"name":"service-4321".*\n$`, "crew-memory", "search", "retry", "key4321x")
	c.Await("every fact in the index file", func() bool { // files enter it once they have settled
		c.Do("crew-memory", "index")
		text, _ := os.ReadFile(c.Home.Path("memory", ".index"))
		return strings.Count(string(text), "\n") == facts
	})
	for range 21 {
		b.measure(t, c, warm)
		b.measure(t, c, search)
		check(t, os.RemoveAll(c.Home.Path("memory", ".index")))
		b.measure(t, c, cold)
	}
	b.addSize("a brief's memory section, 5,000 facts", size(len(c.Do(index[0], index[1:]...)+"\n")), 8*kb)
	b.add(beside("  making it", warm.wall.median(), "with no facts", empty.wall.median()))
	b.add(alone("  CPU", warm.cpu.median()))
	b.add(alone("  with every file new", cold.wall.median()))
	b.add(alone("crew-memory search, 5,000 facts", search.wall.median()))
	b.add(alone("  CPU", search.cpu.median()))
}
