//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"nightcrew/pkg/chattest"
)

// chat times a Telegram message until the chief's own command runs, with every slot taken.
func (b *bench) chat(t *testing.T) {
	api, c := chattest.Start(t), newCrew(t)
	c.Configure(api.Settings()...)
	chattest.Pair(c)
	stamps := filepath.Join(c.Out, "stamps")
	c.Role("chief", fmt.Sprintf("%q >%q; echo Noted.", b.tool("stamp"), stamps))
	fillSlots(c)
	bridge := c.Command("crew-chat", "run")
	check(t, bridge.Start())
	defer end(bridge)
	c.Await("the first poll", func() bool { return api.Calls("getUpdates") > 1 })
	read := func(stamp string) span {
		n, err := strconv.ParseInt(strings.TrimSpace(stamp), 10, 64)
		check(t, err)
		return span(n)
	}
	var waits samples
	for i := range 15 {
		arrived := read(c.Do(b.tool("stamp")))
		api.Say("How is it going?")
		c.Await("the answer", func() bool { return len(api.Sent()) > i })
		started, err := os.ReadFile(stamps)
		check(t, err)
		waits = append(waits, read(string(started))-arrived)
	}
	b.add(alone("chat message to the chief's start", waits.median()).wants(atMost(waits.median(), 100*ms)))
}
