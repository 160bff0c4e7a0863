package run

import (
	"errors"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/sandbox"
)

// DeployCell is the cell for commands that hold a deploy's secrets, with these further variables.
// It shares no folder with anything that ran unreviewed code: its checkout and its temp folder are
// new, and its cache is one that no agent and no gate can write to.
func (w *Wrapper) DeployCell(p Project, env []string) (Cell, error) {
	w.dropTemp()
	project := w.Run.Project
	w.Run.Project += ".deploy" // which names the cache, and can be no project's name
	cell, err := w.Cell(w.Disposable())
	if !cell.confined {
		env = append(sandbox.CacheEnv(w.Crew.Path("cache", w.Run.Project)), env...)
	}
	w.Run.Project = project
	cell.confined = cell.confined && !p.DeployUnconfined
	return cell.with(env, nil), errors.Join(err, durable.RemoveTree(w.Disposable()))
}
