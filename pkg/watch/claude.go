package watch

import (
	"encoding/json"
	"fmt"
)

// A conversation is one entry of `claude agents --json`. One that is not running has no pid.
type conversation struct {
	PID       int    `json:"pid"`
	SessionID string `json:"sessionId"`
	Kind      string `json:"kind"`
	Status    string `json:"status"`
}

// conversation asks the owner's own client, whose listing starts no plugin. Names are not unique
// and process titles show neither name nor id, so the id is all there is to go by.
func (d Dog) conversation(id string) (conversation, error) {
	var listed []conversation
	out, err := d.output(d.Settings.Claude.Bin, "agents", "--json", "--all")
	if err == nil {
		err = json.Unmarshal(out, &listed)
	}
	if err != nil {
		return conversation{}, fmt.Errorf("%w whether the conversation runs: claude agents: %w", errUnsure, err)
	}
	var found conversation
	for _, c := range listed {
		if c.SessionID == id && found.PID == 0 { // listed twice when it is also open in a terminal
			found = c
		}
	}
	if found.SessionID == "" {
		return found, fmt.Errorf("%w which conversation is meant: `claude agents --json --all` does not list %s", errUnsure, id)
	}
	return found, nil
}

// wake returns the commands that restart a conversation under its own id, or why it is best left alone.
//
// Resuming with any further flag makes a copy, and so does resuming one that the client counts as
// live. That includes a crashed one that it is about to start again, so the stop is never left out.
func (d Dog) wake(id string) ([][]string, error) {
	c, err := d.conversation(id)
	switch {
	case err != nil:
		return nil, err
	case c.PID != 0 && c.Kind != "background":
		return nil, fmt.Errorf("conversation %s is open in a terminal", id)
	case c.Status == "busy":
		return nil, fmt.Errorf("conversation %s is in the middle of a turn", id)
	}
	bin := d.Settings.Claude.Bin
	return [][]string{{bin, "stop", id}, {bin, "--bg", "--resume", id}}, nil
}
