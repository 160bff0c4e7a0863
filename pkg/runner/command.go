package runner

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/task"
)

// maxTail is how much of a command's output counts as its final text.
const maxTail = 64 << 10

// command runs any program in place of a model. It keeps no conversation and costs nothing.
type command struct {
	req Request
	*proc.Tail
}

func (c *command) Call() (Call, error) {
	role := c.req.Role
	for _, candidate := range c.candidates(role.Command[0]) {
		if path, err := exec.LookPath(candidate); err == nil {
			return Call{Argv: slices.Concat([]string{path}, role.Command[1:]), Stdin: []byte(c.req.Brief)}, nil
		}
	}
	return Call{}, fault.Config("agents/%s/agent.toml: the command %q is missing or not executable; install it, or give its full path there",
		role.Name, role.Command[0])
}

// candidates are the places where the run's own shell would look for a program.
func (c *command) candidates(name string) (paths []string) {
	switch {
	case filepath.IsAbs(name):
		return []string{name}
	case strings.Contains(name, "/"):
		return []string{filepath.Join(c.req.Dir, name)}
	}
	for _, dir := range filepath.SplitList(c.req.Role.Env["PATH"]) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return append(paths, home.Program(name), name)
}

func (c *command) Result(exit proc.Exit, stderr string) Result {
	r := Result{Text: c.String()}
	r.CostUSD = new(0.0)
	switch {
	case !exit.OK():
		r.failByExit("the command", exit, stderr)
	case c.req.Schema == "":
	case json.Valid([]byte(r.Text)):
		r.Structured = json.RawMessage(r.Text)
	case json.Valid([]byte(lastLine(r.Text))):
		r.Structured = json.RawMessage(lastLine(r.Text))
	default:
		r.fail(task.OutFailed, "the command's output does not end in the JSON answer that was asked for")
	}
	return r
}
