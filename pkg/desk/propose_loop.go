package desk

import (
	"os"
	"strings"

	"nightcrew/pkg/board"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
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
	return nil
}

func enactLoop(c *home.Crew, _ *board.Tx, q task.Question) error {
	return durable.WriteDir(c.Path("loops", q.Proposal.Name), q.Proposal.Files)
}
