//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// flood has a script in the client's place print tool results, most of 50 KB and some of 20 MB.
// The figure is the highest peak among agent-wrap and the processes below it.
func (b *bench) flood(t *testing.T) {
	const repeats = 10
	toolResult := func(length size) string {
		const line = `ok  \t\"example.com/app\"\t0.01s\n`
		return `{"type":"user","session_id":"s","message":{"content":[{"type":"tool_result","content":"` +
			strings.Repeat(line, int(length)/len(line)) + `"}]}}` + "\n"
	}
	batch := strings.Repeat(toolResult(50*kb), 400) + toolResult(20*mb)

	c := newCrew(t)
	client, events := filepath.Join(c.Out, "client"), filepath.Join(c.Out, "events")
	c.Write(events, batch)
	c.Write(client, fmt.Sprintf(`#!/bin/sh -e
echo '{"type":"system","subtype":"init","session_id":"s"}'
cat %s
crew-board done --summary "Read it all"
echo '{"type":"result","subtype":"success","session_id":"s","result":"Done."}'
`, strings.Repeat(fmt.Sprintf("%q ", events), repeats)))
	check(t, os.Chmod(client, 0o700))
	useClient(c, client, nil)

	wrap := newProbe(`"outcome":"done"`, "agent-wrap", "--task", c.Do("crew-board", "add", "Read the logs", "--role", "scout"))
	b.measure(t, c, wrap)
	b.addSize(fmt.Sprint("agent-wrap's peak RSS over ", size(repeats*len(batch))), wrap.peak, 20*mb)
}
