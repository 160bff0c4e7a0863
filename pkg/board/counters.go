package board

import (
	"fmt"
	"time"

	"nightcrew/pkg/task"
)

func (b *Board) counter(name string) (int, error) {
	return one[int](b, "SELECT n FROM counter WHERE name = ?", name)
}

func (b *Board) count(name string, n int) error {
	return b.exec("INSERT INTO counter VALUES (?1, ?2) ON CONFLICT DO UPDATE SET n = n + ?2", name, n)
}

// Counts tells how many tasks have each status.
func (b *Board) Counts() (counts map[task.Status]int, err error) {
	counts = map[task.Status]int{}
	for _, status := range task.Statuses {
		if counts[status], err = b.counter("status:" + string(status)); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// Family counts the tasks that descend from root.
func (b *Board) Family(root int64) (int, error) { return b.counter(fmt.Sprint("family:", root)) }

// WorkRuns counts the runs of new work that were ever claimed.
func (b *Board) WorkRuns() (int, error) { return b.counter("work") }

// Green reports whether the tree with this fingerprint has passed its gate since a time.
func (b *Board) Green(fingerprint string, since time.Time) (bool, error) {
	passed, err := b.counter("green:" + fingerprint)
	return passed > 0 && int64(passed) >= since.Unix(), err
}
