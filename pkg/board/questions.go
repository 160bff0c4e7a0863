package board

import (
	"slices"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

// Question returns one question, or a usage error.
func (b *Board) Question(id int64) (task.Question, error) {
	q, err := first(each(b, decoded[task.Question], "SELECT question FROM question WHERE id = ?", id))
	if err == nil && q.ID == 0 {
		err = fault.Usage("no question %d; `crew-board questions` lists the open ones", id)
	}
	return q, err
}

// Questions returns the newest of the open questions, or of the closed ones, oldest first. Zero is all.
func (b *Board) Questions(open bool, most int) ([]task.Question, error) {
	found, err := Collect(each(b, decoded[task.Question], "SELECT question FROM question WHERE open = ? ORDER BY id DESC LIMIT ?", open, limit(most)))
	slices.Reverse(found)
	return found, err
}

// Put gives a question its id, and mails it to the owner.
func (tx *Tx) Put(q task.Question) (int64, error) {
	last, err := one[int64](tx.Board, "SELECT coalesce(max(id), 0) FROM question")
	if err != nil {
		return 0, err
	}
	q.ID, q.Asked = last+1, tx.Now
	if err := tx.record(q.Event("asked")); err != nil {
		return 0, err
	}
	return q.ID, tx.post(q.Letter())
}

func (tx *Tx) withdraw(tasks []int64) error {
	if len(tasks) == 0 {
		return nil
	}
	open, err := tx.Questions(true, 0)
	for _, q := range open {
		if err == nil && slices.Contains(tasks, q.Task) {
			err = tx.record(q.Withdrawn(tx.Now))
		}
	}
	return err
}
