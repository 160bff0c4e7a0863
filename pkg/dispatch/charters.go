package dispatch

import (
	"nightcrew/pkg/board"
	"nightcrew/pkg/charter"
	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// watchCharters needs no run of its own. It comes after the tick's claims and before their launch,
// so a run that is claimed now already has the charter that a revert puts back.
func watchCharters(c *home.Crew, tx *board.Tx) ([]task.Chore, error) {
	return nil, charter.Watch(c, tx)
}
