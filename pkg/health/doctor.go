package health

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/sandbox"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

// A Doctor finds what would keep a crew from working tonight. It repairs nothing.
type Doctor struct {
	Home home.Home
	// Gate also runs each project's setup and gate, confined, on a fresh clone.
	Gate bool
}

// An exam is one examination, with what it has found so far.
type exam struct {
	Doctor
	Report
	crew    *home.Crew
	secrets home.Secrets
	timers  bool
}

// Examine first gives this process the timers' environment, if there are timers, because that is
// where the work will run. It reports whether there are.
func (d Doctor) Examine(ctx context.Context) (report Report, timers bool) {
	e := &exam{Doctor: d}
	if in, ok := service.Installed(d.Home); ok {
		e.timers = true
		adopt(in.Environ)
	}
	e.add(Open, service.Check(d.Home)...)
	hasGit := e.checkGit(ctx)
	e.checkPrivacy()
	e.checkFolder("home", string(d.Home))
	if runtime.GOOS == "darwin" {
		power, _ := exec.CommandContext(ctx, "/usr/bin/pmset", "-g", "batt").Output() // no answer, no battery
		e.add(Note, onBattery(string(power))...)
	}
	if err := e.readSettings(); err != nil {
		e.add(Open, finding("settings", "mend that, and run `crew doctor` again for the remaining checks", "%v", err))
		return e.Report, e.timers
	}
	e.checkSandbox()
	e.checkRoles()
	e.checkServers()
	e.checkClient(ctx)
	if len(e.crew.Notify) > 0 {
		e.checkProgram("notify", "the notify command", e.crew.Notify[0])
	}
	if hasGit {
		for _, name := range slices.Sorted(maps.Keys(e.crew.Projects)) {
			e.checkProject(ctx, name)
		}
	}
	return e.Report, e.timers
}

func (e *exam) readSettings() error {
	var badCrew, badSecrets error
	e.crew, badCrew = e.Home.Crew()
	e.secrets, badSecrets = e.Home.Secrets()
	return errors.Join(badCrew, badSecrets)
}

// adopt makes environ this process's environment. Of the old one it keeps what a service manager
// sets itself, and package world's clock and dry-run switch.
func adopt(environ []string) {
	environ = slices.Concat(world.Inherit("USER", "LOGNAME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"), environ, world.Environ())
	if runtime.GOOS == "darwin" {
		environ = append(environ, world.Inherit("TMPDIR")...)
	}
	os.Clearenv()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value) // fails only on a name that no manager would take either
	}
}

// explained makes a finding of an error, whose next step follows its last semicolon.
func explained(key string, err error) fault.Finding {
	text := err.Error()
	if at := strings.LastIndex(text, "; "); at > 0 {
		return fault.Finding{Key: key, Cause: text[:at], Fix: text[at+2:]}
	}
	return fault.Finding{Key: key, Cause: text, Fix: "mend that"}
}

func (e *exam) checkPrivacy() {
	for _, name := range []string{"secrets.env", "claude/login/.credentials.json", "codex/auth.json", "codex/login/auth.json"} {
		path := e.Home.Path(name)
		if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 {
			e.add(Open, finding("permissions."+name, "run `chmod 600 "+path+"`", "%s is open to other users (mode %o)", path, info.Mode()&fs.ModePerm))
		}
	}
}

func (e *exam) checkSandbox() {
	if !e.crew.Confine {
		e.add(Note, finding("confine", "remove confine = false from "+e.Home.SettingsFile()+", unless you mean it",
			"no run is confined: agents and gates can do all that you can"))
	} else if err := sandbox.Available(); err != nil {
		e.add(Open, explained("sandbox", err))
	} else {
		e.add(Note, sandbox.Gaps()...)
	}
}

func (e *exam) checkRoles() {
	for _, name := range slices.Sorted(maps.Keys(e.crew.Roles)) {
		role, file := e.crew.Roles[name], e.Home.Path("agents", name, "agent.toml")
		if _, _, err := e.Home.Charter(name); err != nil {
			e.add(Open, explained("charter."+name, err))
		}
		e.checkSecrets("role."+name, file, role.Secrets)
		if !role.Confine {
			e.add(Note, finding("confine."+name, "remove confine = false from "+file+", unless you mean it",
				"%s is not confined: it can do all that you can", name))
		}
		if _, ownPath := role.Env["PATH"]; role.Runner == home.RunnerCommand && !ownPath {
			e.checkProgram("command."+name, "the command of "+name, role.Command[0])
		}
	}
}

// checkServers checks the MCP servers that roles use.
func (e *exam) checkServers() {
	var used []string
	for _, role := range e.crew.Roles {
		used = append(used, role.MCP...)
	}
	slices.Sort(used)
	for _, name := range slices.Compact(used) {
		m, key, table := e.crew.MCP[name], "mcp."+name, "[mcp."+name+"]"
		e.checkSecrets(key, table, m.Needs())
		if _, ownPath := m.Env["PATH"]; m.URL == "" && !ownPath {
			e.checkProgram(key, "the command of "+table, m.Command[0])
		}
	}
}

func (e *exam) checkSecrets(key, to string, names []string) {
	for _, name := range names {
		if _, err := e.secrets.Grant(to, []string{name}); err != nil {
			e.add(Open, explained("secret."+key+"."+name, err))
		}
	}
}
