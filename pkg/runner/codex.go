package runner

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// codex calls `codex exec`. Its events tell what was said and done; its rollout tells the rest.
type codex struct {
	req Request
	lines
	rollout rollout

	thread, text string
	// end is the event that completed or failed the turn.
	end        *codexEvent
	retrying   string
	overBudget bool
}

func newCodex(r Request) *codex {
	c := &codex{req: r}
	c.emit = func(line []byte) error {
		if e, ok := parseCodexEvent(line); ok {
			c.add(e)
		}
		return nil
	}
	return c
}

// codexSettings travel as arguments: a file would lie where the agent can rewrite it.
var codexSettings = []string{
	"check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false", `otel.metrics_exporter="none"`,
	`cli_auth_credentials_store="file"`, `approval_policy="never"`,
	"allow_login_shell=false", // a profile would put the toolkit off PATH
	"project_doc_max_bytes=0", // systemText has the project's instructions
	"agents.enabled=false",    // their tokens would be in rollouts of their own
	"skills.include_instructions=false", "skills.bundled.enabled=false",
	"features.apps=false", "features.plugins=false", "features.hooks=false", "features.goals=false",
	"features.multi_agent=false", "features.image_generation=false", "features.daemon_auto_start=false",
	"features.shell_snapshot=false",               // it would keep the run's secrets in a file
	"features.unbounded_connection_retries=false", // an outage is waited out in no slot
}

func (c *codex) Call() (Call, error) {
	r := c.req
	program, missing := CodexInstalled(r.Codex.Bin)
	if err := cmp.Or(world.Outbound("call the model for "+r.Role.Name), missing, CodexLoggedIn(r.ConfigDir, r.Secrets)); err != nil {
		return Call{}, err
	}
	system, err := r.tempFile("system-*.md", systemText(r))
	if err != nil {
		return Call{}, err
	}
	servers, secrets := c.serverSettings()
	if r.Secrets[home.CodexKey] != "" {
		secrets = append(secrets, home.CodexKey)
	}
	env, err := r.Secrets.Grant("an MCP server of "+r.Role.Name, secrets)
	if err != nil {
		return Call{}, err
	}
	hidden := slices.DeleteFunc(secrets, func(name string) bool { return slices.Contains(r.Role.Secrets, name) })
	// Without --cd, a resumed conversation would go on in the folder where it began.
	argv := []string{program, "exec", "--cd", r.Dir, "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"}
	for _, setting := range slices.Concat(codexSettings, c.settings(system, hidden), servers) {
		argv = append(argv, "-c", setting)
	}
	if r.Schema != "" { // the API takes only schemas whose objects are closed
		schema, err := r.tempFile("schema-*.json", strings.ReplaceAll(r.Schema, `"type":"object"`, `"type":"object","additionalProperties":false`))
		if err != nil {
			return Call{}, err
		}
		argv = append(argv, "--output-schema", schema)
	}
	c.rollout.dir = r.roleDir()
	switch {
	case r.Session == "":
		argv = append(argv, "--ephemeral")
	case r.Resume:
		argv = append(argv, "resume", r.Session)
		c.rollout.skip(r.Session)
	}
	dirs, err := c.makeFolders()
	return Call{Argv: append(argv, "-"), Env: append(env, "CODEX_HOME="+r.roleDir()), Stdin: []byte(r.Brief), Write: dirs}, err
}

// settings are those that depend on the request. hidden names the variables that commands do not get.
func (c *codex) settings(systemFile string, hidden []string) (all []string) {
	r := c.req
	set := func(wanted bool, key string, value any) {
		if wanted {
			all = append(all, key+"="+toml(value))
		}
	}
	asked := r.Schema != ""
	set(true, "model_instructions_file", systemFile)
	set(r.Role.Model != "", "model", r.Role.Model)
	set(r.Role.Effort != "", "model_reasoning_effort", r.Role.Effort)
	set(r.Role.Context > 0, "model_auto_compact_token_limit", r.Role.Context)
	set(!asked, "sandbox_mode", "danger-full-access") // the caller confines it, and two sandboxes do not nest
	set(asked, "sandbox_mode", "read-only")
	set(asked, "features.shell_tool", false)
	set(asked, "features.view_image", false)
	searches := !asked && slices.Contains(r.Role.Tools, "WebSearch")
	set(searches, "web_search", "live")
	set(!searches, "web_search", "disabled")
	set(true, "shell_environment_policy.ignore_default_excludes", true) // or a role's own *_TOKEN would be dropped
	set(len(hidden) > 0, "shell_environment_policy.exclude", hidden)
	if r.Codex.URL != "" {
		all = append(all, `model_provider="crew"`, `model_providers.crew={name="crew",requires_openai_auth=true,`+
			`request_max_retries=1,stream_max_retries=2,base_url=`+toml(r.Codex.URL)+"}")
	}
	return all
}

// toml writes a string, a number, a truth value or a list, for which JSON is TOML too.
func toml(value any) string {
	text, _ := json.Marshal(value) // those always marshal
	return string(text)
}
