//go:build real

package test

import (
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// expiredJWT is a token that Codex can decode, and finds to have run out.
var expiredJWT = "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1000}`)) + ".x"

// storedLogins are made-up logins that must be refreshed before use, with where in the
// home each client's login makes them, and where the roles share them.
var storedLogins = map[string]struct{ made, shared, text string }{
	"claude": {"claude/login/.credentials.json", "claude/login/.credentials.json",
		`{"claudeAiOauth":{"accessToken":"access-0","refreshToken":"refresh-0","expiresAt":1000,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`},
	"codex": {"codex/auth.json", "codex/login/auth.json", fmt.Sprintf(
		`{"auth_mode":"chatgpt","last_refresh":"2020-01-01T00:00:00Z","tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":"refresh-0","account_id":"made-up"}}`, expiredJWT)},
}

// withStoredLogin makes a crew whose roles are all on one client, and keep their conversations.
// Each task's title is the command that it runs.
func withStoredLogin(t *testing.T, client string, hold func(), roles ...string) (*crewtest.Crew, *standin.Server, *standin.Logins) {
	logins := standin.StartLogins(t, hold)
	c, api := withClient(t, "", func(r standin.Request) standin.Reply {
		heading, _, _ := strings.Cut(r.Brief, "\n")
		_, command, _ := strings.Cut(heading, ": ")
		return standin.Steps(r, standin.Bash(command+"; crew-board done >/dev/null"))
	}, "[codex]")
	c.Write(c.Home.SettingsFile(), strings.Replace(read(t, c.Home.SettingsFile()), "[codex]",
		fmt.Sprintf("[codex]\nbin = %q\nurl = %q", crewtest.Codex(t), api.CodexURL()), 1))
	lines := []string{fmt.Sprintf("runner = %q", client), "conversation = true"}
	for name, value := range logins.Env {
		lines = append(lines, fmt.Sprintf("env.%s = %q", name, value))
	}
	for _, role := range roles {
		c.Charter(role, lines...)
	}
	c.Write(c.Home.Path(storedLogins[client].made), storedLogins[client].text)
	return c, api, logins
}

func TestRolesShareALoginAndNothingElse(t *testing.T) {
	for client, login := range storedLogins {
		t.Run(client, func(t *testing.T) {
			c, api, logins := withStoredLogin(t, client, func() {}, "one", "two")
			do := func(role, command string) standin.Request {
				c.Do("agent-wrap", "--task", c.Do("crew-board", "add", command, "--role", role))
				return api.Requests()[len(api.Requests())-1]
			}
			const search = `cd $CREW_HOME; grep -rls 'kept-by-[o]ne' . $TMPDIR/..; echo searched`
			ones := client + "/roles/one/"
			do("one", "echo kept-by-one")

			found := do("two", search).Result
			expect(t, "what another role finds: "+found, strings.Contains(found, "searched") && !strings.Contains(found, "./"), true)
			do("two", "cd $CREW_HOME; for d in "+ones+" "+client+" "+client+"/roles; do echo >$d/planted; done; find "+ones+" -type f -exec truncate -s0 {} +")
			expect(t, "what it planted", c.Do("find", string(c.Home), "-name", "planted"), "")

			again := do("one", search)
			expect(t, "what the role itself finds: "+again.Result, strings.Contains(again.Result, ones), true)
			expect(t, "its conversation goes on", strings.Contains(again.First, "kept-by-one"), true)

			for _, r := range api.Requests() {
				expect(t, "the token", r.Credential, "access-1")
			}
			expect(t, "refreshes granted and refused", fmt.Sprint(logins.Refreshes()), "1 0")
			expect(t, "the shared file has the new token", strings.Contains(read(t, c.Home.Path(login.shared)), "refresh-1"), true)

			c.Write(c.Home.SecretsFile(), apiKey+"\nCODEX_API_KEY=made-up-codex-key\n")
			found = do("two", "cat $CREW_HOME/"+login.shared).Result
			expect(t, "the login, where a key replaces it: "+found, strings.Contains(found, "Permission denied"), true)
		})
	}
}

func TestRolesRefreshTheLoginAtOnce(t *testing.T) {
	for client, started := range map[string]string{"claude": "sessions", "codex": "tmp"} {
		t.Run(client, func(t *testing.T) {
			roles := []string{"one", "two", "three"}
			var c *crewtest.Crew
			allStarted := func() {
				c.Await("every client to start", func() bool {
					return !slices.ContainsFunc(roles, func(role string) bool {
						_, err := os.Stat(c.Home.Path(client, "roles", role, started))
						return err != nil
					})
				})
			}
			c, api, logins := withStoredLogin(t, client, allStarted, roles...)
			for _, role := range roles {
				c.Do("crew-board", "add", "true", "--role", role)
			}
			c.Do("crew", "run", "--no-wait")
			for i := range roles {
				expect(t, "the runs", outcomes(c, int64(i+1)), []task.Outcome{"done"})
			}
			expect(t, "the shared file has the new token", strings.Contains(read(t, c.Home.Path(storedLogins[client].shared)), "refresh-1"), true)
			if client == "claude" { // Codex asks before it locks, so its other runs are refused once
				expect(t, "refreshes granted and refused", fmt.Sprint(logins.Refreshes()), "1 0")
				expect(t, "an old token was used", slices.ContainsFunc(api.Requests(), func(r standin.Request) bool { return r.Credential != "access-1" }), false)
			}
		})
	}
}
