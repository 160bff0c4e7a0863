package board

import (
	"encoding/json"

	"nightcrew/pkg/task"
)

func (b *Board) applyEntry(e task.Entry) error {
	if e.Value == nil {
		return b.exec("DELETE FROM entry WHERE key = ?", e.Key)
	}
	return b.exec("REPLACE INTO entry VALUES (?, ?)", e.Key, string(e.Value))
}

// Keep adds an event that also stores value under key. Reads see it after Flush.
func Keep[T any](tx *Tx, e task.Event, key string, value T) {
	e.Entry = &task.Entry{Key: key, Value: json.RawMessage(toJSON(value))}
	tx.Events = append(tx.Events, e)
}

// Kept returns the value under key, or the zero T.
func Kept[T any](b *Board, key string) (T, error) {
	return first(each(b, decoded[T], "SELECT value FROM entry WHERE key = ?", key))
}

// KeptUnder returns the values whose keys start with prefix, in the order of their keys.
func KeptUnder[T any](b *Board, prefix string) ([]T, error) {
	return Collect(each(b, decoded[T],
		"SELECT value FROM entry WHERE key >= ?1 AND key < ?1 || char(0x10ffff) ORDER BY key", prefix))
}
