package board

import (
	"slices"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/task"
)

func (b *Board) questions(clause string, args ...any) ([]task.Question, error) {
	return Collect(each(b, func(q *task.Question) []any { return []any{jsonColumn{q}} }, "SELECT question FROM question "+clause, args...))
}

// Question returns one question, or a usage error.
func (b *Board) Question(id int64) (task.Question, error) {
	found, err := b.questions("WHERE id = ?", id)
	if err == nil && found == nil {
		err = fault.Usage("no question %d; `crew-board questions` lists the open ones", id)
	}
	return append(found, task.Question{})[0], err
}

// Questions returns the newest of the open questions, or of the closed ones, oldest first. Zero is all.
func (b *Board) Questions(open bool, most int) ([]task.Question, error) {
	found, err := b.questions("WHERE open = ? ORDER BY id DESC LIMIT ?", open, limit(most))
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
		if q.Closed = tx.Now; err == nil && slices.Contains(tasks, q.Task) {
			err = tx.record(q.Event("withdrawn"))
		}
	}
	return err
}
