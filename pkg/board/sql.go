package board

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool { return code(err) == codes.SQLITE_BUSY }

// fail names the file, and the next step where there is one.
func (b *Board) fail(err error) error {
	switch {
	case err == nil:
		return nil
	case Damaged(err):
		return fmt.Errorf("%s: %w; `crew restore` rebuilds it from a backup and the ledger", b.file, err)
	}
	return fmt.Errorf("%s: %w", b.file, err)
}

func (b *Board) script(text string) error {
	_, err := b.conn.ExecContext(context.Background(), text)
	return b.fail(err)
}

func (b *Board) statement(query string) (stmt *sql.Stmt, err error) {
	if stmt = b.prepared[query]; stmt == nil {
		if stmt, err = b.conn.PrepareContext(context.Background(), query); err == nil {
			b.prepared[query] = stmt
		}
	}
	return stmt, err
}

func (b *Board) exec(query string, args ...any) error {
	stmt, err := b.statement(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return b.fail(err)
}

// A shape lists where the columns of a row go in a T.
type shape[T any] func(*T) []any

func column[T any](v *T) []any { return []any{v} }

// decoded is the shape of a row whose one column is JSON.
func decoded[T any](v *T) []any { return []any{jsonColumn{v}} }

// each yields rows as they are read. The same query must not be run inside the loop.
func each[T any](b *Board, into shape[T], query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		stmt, err := b.statement(query)
		if err != nil {
			yield(none, b.fail(err))
			return
		}
		rows, err := stmt.Query(args...)
		if err != nil {
			yield(none, b.fail(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			var v T
			if err := rows.Scan(into(&v)...); !yield(v, b.fail(err)) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, b.fail(err))
		}
	}
}

// Collect gathers what a listing yields.
func Collect[T any](rows iter.Seq2[T, error]) (list []T, err error) {
	for v, err := range rows {
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	return list, nil
}

// first is the first row, or the zero T.
func first[T any](rows iter.Seq2[T, error]) (v T, err error) {
	for v, err = range rows {
		break
	}
	return v, err
}

func one[T any](b *Board, query string, args ...any) (T, error) {
	return first(each(b, column[T], query, args...))
}

// jsonColumn scans a column of JSON into what it points to. Null leaves that as it is.
type jsonColumn struct{ into any }

func (j jsonColumn) Scan(src any) error {
	if text, ok := src.(string); ok {
		return json.Unmarshal([]byte(text), j.into)
	}
	return nil
}

// toJSON is for the task package's types, all of which encode.
func toJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// where gathers the conditions of a query.
type where struct {
	terms []string
	args  []any
}

func (w *where) add(wanted bool, term string, args ...any) {
	if wanted {
		w.terms, w.args = append(w.terms, term), append(w.args, args...)
	}
}

func (w *where) String() string { return "WHERE " + strings.Join(append(w.terms, "1"), " AND ") }

func limit(n int) int {
	if n <= 0 {
		return -1
	}
	return n
}
