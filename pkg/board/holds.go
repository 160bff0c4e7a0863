package board

import (
	"nightcrew/pkg/task"
)

// Holds returns every hold.
func (b *Board) Holds() (task.Holds, error) {
	return Collect(each(b, decoded[task.Hold], "SELECT hold FROM hold"))
}

// Raise adds or replaces a hold. If it is a new incident, the owner is told, with detail.
func (tx *Tx) Raise(h task.Hold, detail string) error {
	holds, err := tx.Holds()
	tx.Place(holds, h, detail)
	return err
}

// Clear lifts the hold with this scope and key, if there is one.
func (tx *Tx) Clear(scope task.Scope, key string) error {
	holds, err := tx.Holds()
	if h, held := holds.Find(scope, key); held {
		tx.Lift(h)
	}
	return err
}
