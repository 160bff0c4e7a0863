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
	cache := w.Crew.Path("cache", w.Run.Project+".deploy") // which can be no project's name
	cell, err := w.cellWithCache(w.Disposable(), cache)
	if !cell.confined {
		env = append(sandbox.CacheEnv(cache), env...)
	}
	cell.confined = cell.confined && !p.DeployUnconfined
	return cell.with(env, nil), errors.Join(err, durable.RemoveTree(w.Disposable()))
}
