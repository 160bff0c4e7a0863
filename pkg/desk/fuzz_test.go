package desk

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/home"
)

func readAll(text string) ([]Line, error) {
	return (&Desk{Home: home.Home("/none")}).ReadLines(strings.NewReader(text), Line{Role: "builder"})
}

// No text hides a later item without a word, and each task is one line's, below an earlier one.
func FuzzChecklist(f *testing.F) {
	f.Add("# Soon\n- [ ] a @owner\n  text\n\t1. [x] b\n\n  ```\n  - [ ] c\n  ```\n<!--\n-->\n> * [-] ~~d~~")
	f.Add("<!-- c --> - [ ] a\n- ```\n  ```")
	f.Fuzz(func(t *testing.T, text string) {
		text = "- [ ] first\n" + strings.ToValidUTF8(text, "") + "\n\n- [ ] last\n"
		lines, err := readAll(text)
		if err != nil {
			if !strings.Contains(err.Error(), "never closed") {
				t.Fatal(err)
			}
			return
		}
		if last := lines[len(lines)-1]; lines[0].Title != "first" || last.Title != "last" || last.Epic != "" || last.Status != "" {
			t.Fatalf("got %+v", lines)
		}
		rows := strings.Split(text, "\n")
		for i, l := range lines {
			if l.Title == "" || !strings.Contains(rows[l.number-1], l.Title) && len(rows[l.number-1]) <= maxTitle ||
				l.Epic != "" && !slices.ContainsFunc(lines[:i], func(epic Line) bool { return epic.ID == l.Epic }) {
				t.Fatalf("got %+v", l)
			}
		}
		if windows, _ := readAll("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(windows, lines) {
			t.Fatalf("with CRLF it is %+v", windows)
		}
	})
}

// Whatever JSON lines or Beads hold, a refusal names its line, and no part of a line is passed over.
func FuzzJSONLines(f *testing.F) {
	f.Add(`"id":7,"title":"a","role":"r","after":[1,"b"],"epic":"b","priority":0,"status":"done"}` + "\n\n" + `{"id":"b","title":"é"}`)
	f.Add(`"id":"a","issue_type":"epic","comments":[{"text":"x"}],"defer_until":"2099-01-01T00:00:00Z"}` + "\n" + `{"_type":"memory"}`)
	f.Add(`"title":"a"} ]`)
	f.Fuzz(func(t *testing.T, text string) {
		text = "{" + strings.ToValidUTF8(text, "")
		lines, err := readAll(text)
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatal(err)
		}
		rows := strings.Split(text, "\n")
		for _, l := range lines {
			if !json.Valid([]byte(rows[l.number-1])) {
				t.Fatalf("part of line %d was passed over", l.number)
			}
		}
	})
}

// Any graph of issues keeps them all, refers only to them, and has no epic inside itself.
func FuzzBeads(f *testing.F) {
	f.Add([]byte{0, 1, 1, 1, 0, 1, 2, 0, 0, 3, 2, 1, 3, 4, 2})
	f.Fuzz(func(t *testing.T, edges []byte) {
		ids, kinds := []string{"a", "1", "b.1", "c", "d", "e"}, []string{"blocks", "parent-child", "waits-for", "related"}
		links := make([][]string, len(ids))
		for e := range slices.Chunk(edges[:min(len(edges)/3, 100)*3], 3) {
			from := int(e[0]) % len(ids)
			links[from] = append(links[from], `{"depends_on_id":"`+ids[int(e[1])%len(ids)]+`","type":"`+kinds[int(e[2])%len(kinds)]+`"}`)
		}
		var text string
		for i, id := range ids {
			text += `{"id":"` + id + `","title":"t","dependencies":[` + strings.Join(links[i], ",") + "]}\n"
		}
		lines, err := readAll(text)
		epics := map[Ref]Ref{}
		for _, l := range lines {
			epics[l.ID] = l.Epic
		}
		if err != nil || len(epics) != len(ids) {
			t.Fatalf("got %+v, %v", lines, err)
		}
		for _, l := range lines {
			for epic, depth := l.ID, 0; epic != ""; epic, depth = epics[epic], depth+1 {
				if _, known := epics[epic]; !known || epic.id() != 0 || depth > len(ids) || slices.Contains(l.After, epic) {
					t.Fatalf("%+v is inside %q", l, epic)
				}
			}
		}
	})
}
