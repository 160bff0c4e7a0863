package home

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"nightcrew/pkg/fault"
)

// The names that mean something to code. All other roles are only data.
const (
	// Owner is the person whom the crew works for, and no role.
	Owner = "owner"
	// Chief is the role that the owner talks to. It only delegates, and has a slot of its own.
	Chief = "chief"
	// Conductor picks among ready tasks. Shipper's finished tasks are releases. judge reviews by default.
	Conductor = "conductor"
	Shipper   = "shipper"
	judge     = "judge"
)

// The runners that a role can have.
const (
	RunnerClaude  = "claude"
	RunnerCodex   = "codex"
	RunnerCommand = "command"
)

// A Role is agents/NAME/agent.toml, with its defaults filled in.
type Role struct {
	Name string `toml:"-"`
	// About tells the planner and the Conductor in one line what the role is for.
	About   string   `toml:"about"`
	Runner  string   `toml:"runner"`
	Command []string `toml:"command"`
	Model   string   `toml:"model"`
	Effort  string   `toml:"effort"`
	Timeout Duration `toml:"timeout"`
	// Slots is how many of this role may run at once; zero sets no limit of its own.
	Slots int `toml:"slots"`
	// Conversation has the role keep one conversation from task to task, and so run one at a time.
	Conversation bool `toml:"conversation"`
	// Exclusive names the resources, such as MCP servers, that no other run may use while it runs.
	Exclusive []string `toml:"exclusive"`
	Grant
	Env     map[string]string `toml:"env"`
	Confine bool              `toml:"confine"`
	// Context is the size in tokens at which the client starts to think of compacting.
	Context int `toml:"context"`
	// RunBudget and DayBudget replace budget.run and budget.role for this role.
	RunBudget float64 `toml:"run_budget"`
	DayBudget float64 `toml:"day_budget"`
	// Price is that of the model, for a client that reports no cost.
	Price *Price `toml:"price"`
}

// Role reads and checks one role.
func (h Home) Role(name string) (Role, error) {
	file := h.Path("agents", name, "agent.toml")
	if !h.HasRole(name) {
		return Role{}, fault.Usage("no role %q: there is no %s; the roles are: %s",
			name, file, strings.Join(h.RoleNames(), ", "))
	}
	r := Role{
		Name: name, Runner: RunnerClaude, Model: "sonnet", Timeout: Duration{20 * time.Minute},
		Grant: Grant{Tools: []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep"}}, Confine: true, Context: 200_000,
	}
	if err := DecodeFile(file, &r); err != nil {
		return Role{}, err
	}
	if r.Runner == RunnerCodex {
		if err := h.codexDefaults(&r, file); err != nil {
			return Role{}, err
		}
	}
	granted, err := h.grants(name)
	if err != nil {
		return Role{}, err
	}
	r.Grant = r.plus(granted)
	if r.Conversation {
		r.Slots = 1
	}
	if problem := r.problem(); problem != "" {
		return Role{}, fault.Config("%s: %s", file, problem)
	}
	r.Writable = h.resolveAll(r.Writable)
	h.expandProgram(r.Command)
	return r, nil
}

func (r Role) problem() string {
	switch {
	case r.Runner != RunnerClaude && r.Runner != RunnerCodex && r.Runner != RunnerCommand:
		return fmt.Sprintf(`unknown runner %q; use "claude", "codex" or "command"`, r.Runner)
	case r.Runner == RunnerCommand && len(r.Command) == 0:
		return `runner = "command" needs a command, such as command = ["sh", "-c", "..."]`
	case r.Runner != RunnerCommand && len(r.Command) > 0:
		return `command is set, but would not be run; add runner = "command", or remove it`
	case r.Timeout.Duration == 0:
		return `timeout must be above zero, such as "20m"`
	case r.Slots < 0 || !(min(r.RunBudget, r.DayBudget) >= 0):
		return "slots and budgets cannot be negative"
	case r.Context < 100_000:
		return "context must be at least 100000 tokens, the client's minimum"
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, r.Effort):
		return fmt.Sprintf("unknown effort %q; use low, medium, high, xhigh or max", r.Effort)
	}
	for _, pattern := range r.Owns {
		if pattern == "" || path.IsAbs(pattern) || !doublestar.ValidatePattern(pattern) {
			return fmt.Sprintf(`owns has %q; write a pattern relative to the repository, such as "src/**"`, pattern)
		}
		if strings.Count(pattern, "{") > 4 || strings.Count(pattern, ",") > 60 { // matching tries every combination
			return fmt.Sprintf("owns has %.80q, with over 4 {...} or 60 commas; write it as several patterns", pattern)
		}
	}
	return r.codexProblem()
}

// MayChange reports whether the role owns a path in a project. A pattern that names a folder owns all below it.
func (r Role) MayChange(file string) bool {
	return slices.ContainsFunc(r.Owns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return pattern == "." || doublestar.MatchUnvalidated(pattern, file) ||
			!strings.HasSuffix(pattern, "*") && doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

// Contends returns a resource that two roles cannot use at once, or "".
func (r Role) Contends(other Role) string {
	claims := func(a, b Role) string {
		i := slices.IndexFunc(a.Exclusive, func(name string) bool { return slices.Contains(b.Exclusive, name) || slices.Contains(b.MCP, name) })
		if i < 0 {
			return ""
		}
		return a.Exclusive[i]
	}
	return cmp.Or(claims(r, other), claims(other, r))
}

// HasRole reports whether the role exists, without reading it.
func (h Home) HasRole(name string) bool {
	if !ValidName(name) || name == Owner {
		return false
	}
	_, err := os.Stat(h.Path("agents", name, "agent.toml"))
	return !errors.Is(err, fs.ErrNotExist)
}

// Recipient is whose mailbox gets mail for name: the owner's, unless a role of that name can read it.
func (h Home) Recipient(name string) string {
	if name == Conductor || !h.HasRole(name) {
		return Owner
	}
	return name
}

// RoleNames lists the roles in order.
func (h Home) RoleNames() (names []string) {
	entries, _ := os.ReadDir(h.Path("agents")) // no folder, no roles
	for _, e := range entries {
		if !e.Type().IsRegular() && h.HasRole(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

// Charter returns a role's SYSTEM.md, and a version that changes with its text.
func (h Home) Charter(role string) (text, version string, err error) {
	text, err = ReadFile(h.Path("agents", role, "SYSTEM.md"))
	if err != nil {
		return "", "", fault.Config("%v; write the role's charter there", err)
	}
	sum := sha256.Sum256([]byte(text))
	return text, hex.EncodeToString(sum[:6]), nil
}
