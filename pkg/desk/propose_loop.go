package desk

import (
	"os"
	"path/filepath"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/loop"
	"nightcrew/pkg/task"
)

func checkLoop(c *home.Crew, p *task.Proposal) error {
	if _, err := os.Stat(c.Path("loops", p.Name)); err == nil {
		return fault.Usage("there is a loop %s already; choose another name", p.Name)
	}
	for name, text := range p.Files {
		if strings.TrimSpace(text) == "" {
			return fault.Usage("the loop's %s is empty; see `crew-propose loop --help`", name)
		}
	}
	temp, err := os.MkdirTemp("", "loop")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }() // a leftover in TMPDIR harms nothing
	dir := filepath.Join(temp, p.Name)
	if err := durable.WriteDir(dir, p.Files); err != nil {
		return err
	}
	l, err := loop.Read(c.Home, p.Name, dir)
	if err == nil && l.Role != loop.Clerk { // the proposer cannot mend a missing clerk; the owner hears of that
		err = l.CheckRole(c)
	}
	if err != nil {
		return fault.Usage("%s", strings.ReplaceAll(err.Error(), dir+"/", ""))
	}
	for _, path := range l.Writable {
		if _, err := writable(c.Home, path); err != nil {
			return err
		}
	}
	return nil
}

func enactLoop(c *home.Crew, _ *board.Tx, q task.Question) error {
	return durable.WriteDir(c.Path("loops", q.Proposal.Name), q.Proposal.Files)
}
