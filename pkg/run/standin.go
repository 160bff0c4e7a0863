package run

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
	"nightcrew/pkg/world"
)

// What a rehearsal's stage holds for the stand-in model.
const (
	// CostsFile maps each role to what one of its runs is taken to cost.
	CostsFile = "costs.json"
	// FaultsDir has a file named N.FAULT for each model call that is to go wrong.
	FaultsDir = "faults"
)

// Faults are what a rehearsal can inject.
var Faults = []string{"timeout", "limit", "crash"}

// rehearsed has a shell script play the model, in the role's own cell and through its own relay.
func rehearsed(step Step) Step {
	return func(ctx context.Context, w *Wrapper) (e task.Ending) {
		_ = world.Outbound("call the model for " + w.Run.Name()) // only for the record
		var costs map[string]float64
		text, err := os.ReadFile(world.OnStage(CostsFile))
		if err == nil {
			err = json.Unmarshal(text, &costs)
		}
		if err != nil {
			return Failed(err)
		}
		switch takeFault() {
		case "timeout":
			return task.Ending{Outcome: task.OutTimeout, Cause: "injected: the model client timed out"}
		case "limit":
			return task.Ending{Outcome: task.OutLimited, Cause: "injected: a usage limit", ResetsAt: world.Now().Add(2 * time.Hour), Usage: task.Unbilled()}
		case "crash":
			return Failed(fmt.Errorf("inject a crash: %w", syscall.Kill(os.Getpid(), syscall.SIGKILL)))
		}
		role := w.Crew.Roles[w.Run.Role]
		role.Runner, role.Command = home.RunnerCommand, append([]string{"/bin/sh", "-ec"}, w.part(role)...)
		w.Crew.Roles[w.Run.Role] = role
		if e = step(ctx, w); e.Unfit == "" {
			if e.CostUSD = new(costs[role.Name]); w.Run.Reserve > 0 {
				*e.CostUSD = min(*e.CostUSD, w.Run.Reserve)
			}
		}
		return e
	}
}

func takeFault() string {
	faults, _ := os.ReadDir(world.OnStage(FaultsDir)) // none were asked for
	for _, f := range faults {
		if os.Remove(filepath.Join(world.OnStage(FaultsDir), f.Name())) == nil {
			return strings.TrimPrefix(filepath.Ext(f.Name()), ".")
		}
	}
	return ""
}

// part is the stand-in's script and its arguments: the least that does the step well.
func (w *Wrapper) part(role home.Role) []string {
	const done = `crew-board done --summary "The stand-in did nothing real."`
	switch {
	case w.Run.Step == task.StepConduct:
		return []string{`awk '$3 ~ /^p[0-9]$/ { picks = picks comma "{\"task\":" $1 ",\"agent\":\"" $2 "\"}"; comma = "," } END { print "{\"picks\":[" picks "]}" }'`}
	case w.Run.Step == task.StepReview:
		return []string{`crew-board approve --summary "The stand-in read nothing."`}
	case w.Task.Kind.Talks():
		return []string{`echo "The stand-in has no answer."`}
	case w.Task.Project == "" || len(role.Owns) == 0:
		return []string{done}
	}
	name := fmt.Sprint("rehearsal-", w.Task.ID)
	return []string{`f=$0; [ ! -d "$f" ] || f=$f/$1; mkdir -p -- "$(dirname -- "$f")"; echo >>"$f"; ` + done, ownedPath(role, name), name}
}

// ownedPath is a path that the role may change: if possible a new file, of no type that a gate would read.
func ownedPath(role home.Role, name string) (path string) {
	for _, pattern := range role.Owns {
		candidate := pattern
		for before, rest, found := strings.Cut(candidate, "{"); found; before, rest, found = strings.Cut(candidate, "{") {
			choices, after, _ := strings.Cut(rest, "}")
			first, _, _ := strings.Cut(choices, ",")
			candidate = before + first + after
		}
		candidate = strings.NewReplacer("**/", "", "**", name, "*", name, "?", "x").Replace(candidate)
		if role.MayChange(candidate) && (path == "" || strings.HasSuffix(candidate, name)) {
			path = candidate
		}
	}
	return path
}
