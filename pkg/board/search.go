package board

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"

	"nightcrew/pkg/task"
)

// indexEvery is how many events pass between updates of the search index, so that most writes
// pay nothing for it. A search reads the tasks of the events since then as well.
const indexEvery = 256

// searchedText is all that a search sees of a task.
const searchedText = `concat_ws(' ', spec ->> 'title', spec ->> 'body', spec ->> 'accept', result ->> 'summary',
	(SELECT group_concat(line ->> 'text', ' ') FROM event e INDEXED BY event_task WHERE e.task = id AND e.task > 0 AND type = 'task.noted'))`

// unindexed selects the tasks that have had an event since the index was last updated.
const unindexed = "SELECT task FROM event NOT INDEXED WHERE seq > (SELECT coalesce(max(n), 0) FROM counter WHERE name = 'indexed')"

// index brings the search index up to the event seq, if that is one of those at which it is due.
func (b *Board) index(seq int64) error {
	if seq%indexEvery != 0 {
		return nil
	}
	return errors.Join(
		b.exec("REPLACE INTO search (rowid, text) SELECT id, "+searchedText+" FROM task WHERE id IN ("+unindexed+")"),
		b.exec("REPLACE INTO counter VALUES ('indexed', ?)", seq))
}

// Search yields, newest first, those of f's tasks that have each word in their title, body,
// acceptance criteria, summary or notes. It ignores case, and finds a word inside a longer one.
// The index only narrows the choice, and only words of three characters or more use it.
func (b *Board) Search(f Filter, words []string) iter.Seq2[task.Task, error] {
	w := f.where()
	var triples []string
	for _, word := range words {
		w.add(true, searchedText+" GLOB ?", anywhere(word))
		for letters := []rune(word); len(letters) >= 3; letters = letters[1:] {
			triples = append(triples, `"`+strings.ReplaceAll(string(letters[:3]), `"`, `""`)+`"`)
		}
	}
	if len(triples) == 0 {
		return b.tasks(w.String()+" ORDER BY id DESC LIMIT ?", append(w.args, limit(f.Limit))...)
	}
	// The inner order and limit make SQLite merge the two lists as it goes, and stop once it has enough.
	return b.tasks("JOIN (SELECT rowid AS hit FROM search(?) UNION "+unindexed+" ORDER BY 1 DESC LIMIT -1) ON id = +hit "+
		w.String()+" ORDER BY hit DESC LIMIT ?", slices.Concat([]any{strings.Join(triples, " ")}, w.args, []any{limit(f.Limit)})...)
}

// anywhere is the GLOB pattern of a text that has word in any case. LIKE knows only ASCII's cases.
func anywhere(word string) string {
	pattern := []rune{'*'}
	for _, r := range word {
		cases := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		if len(cases) > 1 || strings.ContainsRune("*?[", r) {
			cases = slices.Concat([]rune{'['}, cases, []rune{']'})
		}
		pattern = append(pattern, cases...)
	}
	return string(pattern) + "*"
}
