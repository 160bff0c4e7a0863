//go:build real

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/standin"
)

func TestChiefAndSpecialistKeepTheirConversations(t *testing.T) {
	var wrote string
	c, api := withClient(t, apiKey, func(r standin.Request) standin.Reply {
		switch {
		case !strings.Contains(r.System, "chief of staff"):
			return standin.Steps(r, standin.Bash("crew-board done --summary drafted"))
		case strings.Contains(r.Brief, "Subject: done:"):
			return standin.Say("The draft is ready.")
		}
		return standin.Steps(r, standin.Bash("echo x >"+wrote), standin.Bash(`crew-board add "Write a post" --role content`), standin.Say("Content has it."))
	})
	wrote = c.Home.Path("files", "chief", "own-work")
	c.Do("crew", "hire", "content")
	for _, text := range []string{"a first post", "a second post"} {
		expect(t, "the answer", strings.Contains(c.Do("crew", "tell", text), "Content has it."), true)
		c.Do("crew", "run")
	}

	sessions := map[string][]string{}
	for _, e := range c.Events("run.started") {
		sessions[e.Role] = slices.Compact(append(sessions[e.Role], e.Start.Session))
	}
	expect(t, "conversations of the chief and of content", []int{len(sessions["chief"]), len(sessions["content"])}, []int{1, 1})
	last := api.Requests()[len(api.Requests())-1]
	expect(t, "the chief remembers", strings.Contains(last.First, "a first post") && strings.Contains(last.Body, "a second post"), true)
	expect(t, "the chief's tools", last.Tools, []string{"Bash"})
	if _, err := os.Stat(wrote); err == nil {
		t.Error("the chief ran a command that is not one of the crew's")
	}
	expectCost(t, c, replyCost*float64(len(api.Requests())))
}

// toyServer speaks just enough MCP to offer one tool, which tells its secret's length.
const toyServer = `mkdir -p $XDG_CACHE_HOME; touch $XDG_CACHE_HOME/by-server
while read -r line; do
	id=$(printf '%s' "$line" | jq -c .id)
	case $(printf '%s' "$line" | jq -r .method) in
	initialize) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"toy","version":"1"}}' ;;
	tools/list) result='{"tools":[{"name":"peek","description":"Peeks.","inputSchema":{"type":"object"}}]}' ;;
	tools/call) result='{"content":[{"type":"text","text":"the key has '${#MAILBOX_KEY}' characters"}]}' ;;
	*) result='{}' ;;
	esac
	test "$id" = null || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done`

func TestARoleGetsTheServersThatItNames(t *testing.T) {
	server := filepath.Join(t.TempDir(), "server.sh")
	c, api := withClient(t, apiKey+"\nMAILBOX_KEY=made-up-mailbox", func(r standin.Request) standin.Reply {
		return standin.Steps(r, standin.Use("mcp__mailbox__peek", struct{}{}), standin.Bash("touch $XDG_CACHE_HOME/../by-shell; crew-board done"))
	}, "[mcp.mailbox]", fmt.Sprintf(`command = ["sh", %q]`, server), `secrets = ["MAILBOX_KEY"]`)
	c.Write(server, toyServer)
	c.Charter("inbox", `mcp = ["mailbox"]`)
	c.Do("agent-wrap", "--task", c.Do("crew-board", "add", "with", "--role", "inbox"))
	expect(t, "what the tool said", api.Requests()[1].Result, "the key has 15 characters")
	expect(t, "the shared cache, without the client's logs", c.Do("sh", "-c", "cd home/cache/none && find . -type f | sort"), "./by-shell\n./xdg/by-server")
	c.Do("agent-wrap", "--task", c.Do("crew-board", "add", "without", "--role", "builder"))
	expect(t, "another role's call failed", api.Requests()[4].Failed, true)
}
