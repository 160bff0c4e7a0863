// Package runner says how a role's client is called, and what its output means.
//
// The caller asks a Client for its Call, runs that under supervision with the Client as stdout,
// and then asks for the Result. Nothing here supervises or confines a process, and the caller is
// assumed not to be confined: so whatever a checkout holds is read as untrusted. Outcomes come
// from the client's structured events, and from its prose, whose wording keeps changing, only where
// those say too little.
package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
)

// CacheVar names the folder in which most tools keep their caches.
const CacheVar = "XDG_CACHE_HOME"

// A Request is one invocation of a role.
type Request struct {
	Role    home.Role
	Claude  home.Claude
	Codex   home.Codex
	Secrets home.Secrets
	// Servers holds the MCP servers, of which the role gets those that it names.
	Servers map[string]home.MCP
	// ConfigDir is the crew's folder for the client, of which a run gets only Call.Write.
	ConfigDir string
	// Dir is the working directory. Its CLAUDE.md and AGENTS.md reach the model.
	Dir string
	// Temp is a private folder that the client can read and write. The caller removes it.
	Temp string
	// Cache is CacheVar in the caller's environment, if it is set. Other roles share it.
	Cache   string
	Charter string
	// Brief reaches the model as text, whatever it starts with or mentions.
	Brief string
	// Session is a UUID, which must be new unless Resume is set. With none, nothing is stored.
	Session string
	Resume  bool
	// Schema asks for a JSON answer. The model then gets the charter and the brief, and no tools.
	Schema string
	// BudgetUSD is checked after each response, so one response can overshoot it. Zero sets none.
	BudgetUSD float64
	// Stop ends the process. It is called, from Write, for a client that cannot keep to a budget itself.
	Stop func()
}

// tempFile never reuses a name, where an earlier run could have left a link.
func (r Request) tempFile(pattern, text string) (path string, err error) {
	f, err := os.CreateTemp(r.Temp, pattern)
	if err == nil {
		_, err = f.WriteString(text)
		path, err = f.Name(), errors.Join(err, f.Close())
	}
	if err != nil {
		return "", fmt.Errorf("prepare the call for %s: %w", r.Role.Name, err)
	}
	return path, nil
}

// resumes reports that the conversation goes on from an earlier invocation.
func (r Request) resumes() bool { return r.Resume && r.Session != "" }

// servers names the MCP servers that the model gets.
func (r Request) servers() []string {
	if r.Schema != "" {
		return nil
	}
	return r.Role.MCP
}

// A Call is the process to start, in Request.Dir.
type Call struct {
	Argv []string
	// Env is added to the caller's clean environment.
	Env   []string
	Stdin []byte
	// Write is what the client must be able to change, besides Dir and Temp.
	Write []string
}

// A Client serves one Request.
type Client interface {
	// Call prepares the invocation. A missing program is a fault.Config.
	Call() (Call, error)
	// Writer takes the process's stdout, unredacted. It never fails, and its memory is bounded.
	io.Writer
	// Result judges the run once the process has ended. stderr is the tail of that stream.
	Result(exit proc.Exit, stderr string) Result
}

// New returns the client for the role's runner.
func New(r Request) Client {
	switch r.Role.Runner {
	case home.RunnerCommand:
		return &command{r, proc.NewTail(maxTail)}
	case home.RunnerCodex:
		return newCodex(r)
	default:
		return newClaude(r)
	}
}

// A Result is what the client's output says. Its texts may hold secrets: see RedactText.
type Result struct {
	// Failure is empty when the client ended cleanly, which does not mean that its task is done.
	Failure task.Outcome
	// Cause explains a Failure to a person, in one line.
	Cause      string
	Text       string
	Structured json.RawMessage
	// Denied names each tool of which a call was denied. Unless all calls were, that is no Failure.
	Denied []string
	task.Usage
	// Started means that the conversation exists and can be resumed.
	Started bool
	// Session is set by a client that names its conversations itself, and replaces the Request's.
	Session string
	// Unresumable means that the conversation is gone, damaged or too long: start a new one.
	Unresumable bool
	// OverBudget means that the budget or a turn limit ended the run. Failure is then OutTimeout.
	OverBudget bool
	// ResetsAt is when the usage limit that ended the run is lifted, or zero if nobody said.
	ResetsAt time.Time
	// Window is the fullest of a subscription's usage windows, or nil.
	Window *task.Window
}

const causeWidth = 400

func (r *Result) fail(outcome task.Outcome, cause string) {
	r.Failure, r.Cause = outcome, cli.Line(cause, causeWidth)
}

// failByExit blames the way that who ended, with its last words on stderr.
func (r *Result) failByExit(who string, exit proc.Exit, stderr string) {
	cause := who + " " + exit.String()
	switch {
	case exit.TimedOut:
		r.fail(task.OutTimeout, cause)
	case exit.Stopped:
		r.fail(task.OutStopped, cause)
	default:
		r.fail(task.OutFailed, explain(cause, lastLine(stderr)))
	}
}

func explain(cause, detail string) string {
	if detail == "" {
		return cause
	}
	return cause + ": " + detail
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
