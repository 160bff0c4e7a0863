package board

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

// Whether a task's text is in the index yet, or has changed since, must make no difference.
func TestSearchMatchesItsDefinition(t *testing.T) {
	text := func(most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune(`aAüÜ"*[]^%日`)), 1, most, -1)
	}
	rapid.Check(t, func(r *rapid.T) {
		b := must(Open(home.Home(t.TempDir())))(r)
		defer b.Close()
		const tasks = 12
		var titles, summaries, notes [tasks + 1]string
		update(r, b, func(tx *Tx) error {
			for range tasks {
				must(tx.Add(0, task.Spec{Role: "builder"}, task.Open))(r)
			}
			for range 40 {
				e := task.Event{Task: rapid.Int64Range(1, tasks).Draw(r, "task")}
				switch said := text(12).Draw(r, "text"); rapid.IntRange(0, 2).Draw(r, "change") {
				case 0:
					e.Type, e.Spec, titles[e.Task] = "task.edited", &task.Spec{Role: "builder", Title: said}, said
				case 1:
					e.Type, e.Result, summaries[e.Task] = "task.reported", &task.Result{Summary: said}, said
				default:
					e.Type, e.Text, notes[e.Task] = task.TaskNoted, said, notes[e.Task]+" "+said
				}
				tx.Events = append(tx.Events, e)
				tx.Events = append(tx.Events, slices.Repeat([]task.Event{{Type: "other"}}, indexEvery/16)...)
			}
			return nil
		})
		for range 20 {
			words := rapid.SliceOfN(text(4), 1, 2).Draw(r, "words")
			var got, want []int64
			for id := int64(tasks); id > 0; id-- {
				all := strings.ToLower(titles[id] + " " + summaries[id] + notes[id])
				if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, strings.ToLower(word)) }) {
					want = append(want, id)
				}
			}
			for _, found := range must(Collect(b.Search(Filter{Role: "builder"}, words)))(r) {
				got = append(got, found.ID)
			}
			if !slices.Equal(got, want) {
				r.Fatalf("%q finds %v, and is in %v", words, got, want)
			}
		}
	})
}
