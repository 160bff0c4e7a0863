package shift

import (
	"fmt"
	"io"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/desk"
	"nightcrew/pkg/task"
)

// checkDeploy finds in the evening what would keep a deploy from starting in the night.
func checkDeploy(d *desk.Desk, project string) error {
	secrets, err := d.Home.Secrets()
	if err == nil {
		_, err = secrets.Grant("the deploy of "+project, d.Settings.Projects[project].DeploySecrets)
	}
	return err
}

// releases writes how each release stands that has moved since a time, or has yet to.
func (s *Shift) releases(w io.Writer, since time.Time) error {
	shipments, err := s.Desk.Board.Shipments()
	for _, ship := range shipments {
		if ship.Stage == task.Queued || ship.Stage == task.Asked || !ship.Since.Before(since.Truncate(time.Millisecond)) {
			fmt.Fprintf(w, "\nDeploy: %s.\n", cli.Line(ship.Summary(), 400))
		}
		if ship.Advance != nil {
			fmt.Fprintf(w, "\nDeploy: %s is approved for when task %d is done; `crew deploy cancel` takes that back.\n", ship.Project, ship.Advance.Task)
		}
	}
	return err
}
