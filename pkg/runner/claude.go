package runner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/git"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// settings travel as an argument: a file would lie where the agent can rewrite it.
const settings = `{"disableAllHooks":true,"crossSessionInbound":"refuse","autoMemoryEnabled":false,` +
	`"includeGitInstructions":false,"attribution":{"commit":"","pr":""}}`

// claude calls Claude Code in print mode, and tallies the events that it streams.
type claude struct {
	req Request
	lines
	tally
}

func newClaude(r Request) *claude {
	c := &claude{req: r, tally: tally{resumed: r.resumes()}}
	c.emit = func(line []byte) error {
		if e, ok := parseEvent(line); ok {
			c.add(e)
		}
		return nil
	}
	return c
}

func (c *claude) Call() (Call, error) {
	if err := world.Outbound("call the model for " + c.req.Role.Name); err != nil {
		return Call{}, err
	}
	program, err := Installed(c.req.Claude)
	if err != nil {
		return Call{}, err
	}
	system, err := c.req.tempFile("system-*.md", systemText(c.req))
	if err != nil {
		return Call{}, err
	}
	shellSetup, err := c.req.tempFile("shell-*.sh", c.shellSetup())
	if err != nil {
		return Call{}, err
	}
	servers, err := c.serverFlags()
	if err != nil {
		return Call{}, err
	}
	dirs, err := c.req.makeFolders(credential(c.req.Secrets) == "")
	return Call{Argv: append(c.argv(program, system), servers...), Env: c.environ(shellSetup), Stdin: userMessage(c.req.Brief), Write: dirs}, err
}

func (c *claude) argv(program, systemFile string) []string {
	r := c.req
	argv := []string{
		program, "-p", "--verbose", "--output-format", "stream-json", "--input-format", "stream-json",
		// No settings, hooks, plugins, skills or MCP servers: neither the owner's nor the project's.
		"--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--settings", settings,
		// The client's own system prompt would add 7 KB to each request, and a snapshot would outlive a changed charter.
		"--system-prompt-file", systemFile, "--system-prompt-snapshot", "off",
		// bypassPermissions is refused to root; dontAsk with an allow list serves every user.
		"--permission-mode", "dontAsk",
	}
	option := func(wanted bool, words ...string) {
		if wanted {
			argv = append(argv, words...)
		}
	}
	rules := r.Role.Tools
	if r.Schema != "" {
		rules = nil
	}
	option(true, "--tools", strings.Join(toolNames(rules), ","))
	for _, server := range r.servers() {
		rules = append(slices.Clip(rules), "mcp__"+server)
	}
	option(len(rules) > 0, append([]string{"--allowedTools"}, rules...)...)
	option(r.Role.Name == home.Chief && OnlyCrewCommands(r.Role.Tools), append([]string{"--disallowedTools"}, otherCommands()...)...)
	option(r.Schema != "", "--json-schema", r.Schema)
	option(r.Role.Model != "", "--model", r.Role.Model)
	option(r.Role.Effort != "", "--effort", r.Role.Effort)
	option(r.Role.Context > 0, "--autocompact", strconv.Itoa(r.Role.Context))
	option(r.BudgetUSD > 0, "--max-budget-usd", strconv.FormatFloat(r.BudgetUSD, 'f', -1, 64))
	switch {
	case r.Session == "":
		return append(argv, "--no-session-persistence")
	case r.Resume:
		return append(argv, "--resume", r.Session)
	}
	return append(argv, "--session-id", r.Session)
}

// OnlyCrewCommands reports that a role's tools allow no command but the crew's own.
func OnlyCrewCommands(rules []string) bool {
	return !slices.ContainsFunc(rules, func(rule string) bool {
		return strings.HasPrefix(rule, "Bash") && !strings.HasPrefix(rule, "Bash(crew-")
	})
}

// otherCommands are the rules for each command that does not start like crew-*. The client runs
// those that it deems read-only, such as ls and ps, unless a rule denies them, and has no rule for "all but".
func otherCommands() (rules []string) {
	for letter := 'a'; letter <= 'z'; letter++ {
		for _, start := range []string{string(letter), "c" + string(letter)} {
			if start != "c" && start != "cr" {
				rules = append(rules, "Bash("+start+"*)")
			}
		}
	}
	return rules
}

// toolNames are the tools that must exist for rules such as "Read" and "Bash(git *)" to apply.
func toolNames(rules []string) (names []string) {
	for _, rule := range rules {
		name, _, _ := strings.Cut(rule, "(")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *claude) environ(shellSetup string) []string {
	// One command may take half the run unasked, and all of it on request.
	usual := max(c.req.Role.Timeout.Duration/2, 2*time.Minute)
	env := []string{
		fmt.Sprint("BASH_DEFAULT_TIMEOUT_MS=", usual.Milliseconds()),
		fmt.Sprint("BASH_MAX_TIMEOUT_MS=", 2*usual.Milliseconds()),
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // they would keep the client alive after its result
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1",       // its own search climbs above the checkout
		"CLAUDE_CODE_MAX_RETRIES=3",              // longer trouble is waited out by the whole team, in no slot
		"CLAUDE_CODE_TMPDIR=" + c.req.Temp,
		"CLAUDE_ENV_FILE=" + shellSetup,
	}
	if c.req.Cache != "" { // the client logs there what its MCP servers say
		env = append(env, CacheVar+"="+c.req.Temp)
	}
	env = append(env, clientEnv(c.req.Claude, c.req.roleDir())...)
	if name := credential(c.req.Secrets); name != "" {
		return append(env, name+"="+c.req.Secrets[name])
	}
	return append(env, loginVar(c.req.ConfigDir))
}

// shellSetup is run by the Bash tool before each command. It gives back the shared cache, and keeps a
// project's tests from using or printing the login by accident, though not from looking for it.
func (c *claude) shellSetup() (script string) {
	if c.req.Cache != "" {
		script = "export " + CacheVar + "=" + git.Quote(c.req.Cache) + "\n"
	}
	for _, name := range home.Credentials {
		if !slices.Contains(c.req.Role.Secrets, name) {
			script += "unset " + name + "\n"
		}
	}
	return script
}

// userMessage marks the brief as client_composed, without which the client would run a leading
// /command itself, and inline any @file.
func userMessage(brief string) []byte {
	content, _ := json.Marshal(brief) // every string can be marshalled
	return fmt.Appendf(nil, `{"type":"user","client_composed":true,"message":{"role":"user","content":%s}}`+"\n", content)
}
