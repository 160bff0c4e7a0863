package desk

import (
	"fmt"

	"nightcrew/pkg/board"
	"nightcrew/pkg/task"
)

// chatScope covers no run. It is held while the chat bridge cannot poll.
const chatScope task.Scope = "chat"

// ChatTrouble shows in the status why the chat does not work. "" says that it does again.
func (d *Desk) ChatTrouble(reason string, incident bool) error {
	return d.do("chat", 0, func(tx *board.Tx, _ task.Task) error {
		if reason == "" {
			return tx.Clear(chatScope, task.KeyFinding)
		}
		return tx.Raise(task.Hold{Scope: chatScope, Key: task.KeyFinding, Who: task.ByOwner, Reason: reason, Incident: incident},
			"Telegram keeps what you write for 24 hours.")
	})
}

// Stranger records that someone who is not the owner wrote to the bot: once a day for each, and never what.
func (d *Desk) Stranger(id int64, name string) error {
	return d.do("chat", 0, func(tx *board.Tx, _ task.Task) error {
		key, today := fmt.Sprint("stranger:", id), board.Day(tx.Now)
		last, err := board.Kept[string](tx.Board, key)
		if last != today {
			board.Keep(tx, task.Event{Type: "chat.stranger", Actor: "chat", Text: fmt.Sprintf("ignored Telegram user %d %q", id, name)}, key, today)
		}
		return err
	})
}
