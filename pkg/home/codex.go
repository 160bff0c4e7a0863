package home

import (
	"cmp"
	"slices"

	"nightcrew/pkg/task"
)

// CodexKey is the name in secrets.env that logs the Codex client in. OPENAI_API_KEY does not: it
// may be there for a project, and would be billed in place of a subscription.
const CodexKey = "CODEX_API_KEY"

// Codex is the [codex] table, which says how to call the Codex client.
type Codex struct {
	Bin string `toml:"bin"`
	// URL replaces OpenAI by another server of the Responses API. It ends before /responses.
	URL string `toml:"url"`
}

// CodexBin is the Codex client, as a name on PATH or an absolute path.
func (c *Crew) CodexBin() string { return cmp.Or(c.Codex.Bin, "codex") }

// CodexDir is the crew's own configuration folder for the Codex client.
func (h Home) CodexDir() string { return h.Path("codex") }

// A Price is in dollars for a million tokens.
type Price struct {
	Input float64 `toml:"input"`
	// Cached is that of input read from the cache. Left out, it is Input.
	Cached *float64 `toml:"cached"`
	Output float64  `toml:"output"`
}

// Of is the cost of tokens in dollars.
func (p Price) Of(t task.Tokens) float64 {
	return (p.Input*float64(t.Input+t.CacheWrite) + *cmp.Or(p.Cached, &p.Input)*float64(t.CacheRead) + p.Output*float64(t.Output)) / 1e6
}

// Metered is the price by which a Codex run is held to its budget: the owner's, or else an assumed one.
func (r Role) Metered() Price {
	return *cmp.Or(r.Price, &Price{Input: 2.5, Cached: new(0.25), Output: 15})
}

// unpricedRun is the default cap, in dollars, of a run whose cost will stay unknown. Such a run
// counts for its whole cap, so at the usual cap four of them would use up a task's budget.
const unpricedRun = 2.0

// codexDefaults replaces the defaults that suit only Claude Code.
func (h Home) codexDefaults(r *Role, file string) error {
	r.Model = ""
	if err := DecodeFile(file, r); err != nil || r.Price != nil || r.RunBudget != 0 {
		return err
	}
	s, err := h.Load()
	r.RunBudget = min(unpricedRun, s.Budget.Run)
	return err
}

func (r Role) codexProblem() string {
	switch p := r.Price; {
	case r.Runner != RunnerCodex && p != nil:
		return `price is only for runner = "codex", whose client reports no cost; remove it`
	case r.Runner != RunnerCodex:
	case slices.Contains([]string{"opus", "sonnet", "haiku", "fable"}, r.Model):
		return "the model " + r.Model + " is Claude's; name one of Codex's, or remove the line for its default"
	case !slices.Contains(r.Tools, "Bash"):
		return `Codex cannot be held to a list of commands; add "Bash" to tools, or use runner = "claude"`
	case p != nil && !(min(p.Input, p.Output) > 0 && *cmp.Or(p.Cached, &p.Input) >= 0):
		return "price needs dollars for a million tokens, as in price = {input = 2.5, cached = 0.25, output = 15}"
	}
	return ""
}
