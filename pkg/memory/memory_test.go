package memory

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"nightcrew/pkg/home"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, s Store, name, role, description string) {
	t.Helper()
	must(t, os.MkdirAll(string(s), 0o700))
	must(t, os.WriteFile(s.file(name), []byte(Fact{Entry: Entry{name, description, "fact", role}}.String()), 0o600))
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ text, description, role, body, flaw string }{
		{"---\ndescription: a: b\ntype: rule\nRole:x\n---\nbody", "a: b", "x", "body", ""},
		{"---\ndescription: >-\n  one\n  two\n\ntype: t\nrole: 'x'\ntags:\n- a\n# note\n--- \n\nbody\n---\nmore", "one two", "x", "body\n---\nmore", ""},
		{"---\ndate created: 2027-01-02\nтег:\n  - a\ndescription: bug #12 # why\ntype: [t]\nrole:\n  - x\n---\nbody", "bug #12", "x", "body", ""},
		{"---\ndescription: |\n  one\n\n  two\ntype: t\nrole: \"x\" # why\n---\nbody", "one two", "x", "body", ""},
		{"\n# Title\n\ntext", "Title", "", "# Title\n\ntext", "no header"},
		{"", "", "", "", "no header"},
		{"---\ndescription: d\nrole: x\nThe body.", "d", "x", "The body.", "no closing"},
		{"---\ndescription d\nrole: x\n---\nbody", "description d", "x", "description d\nbody", "not `key: value`"},
		{"---\nrole: x\nrole: y\n---\nbody", "body", "x", "body", "role twice"},
		{"---\nname: other\ndescription: d\ntype: t\nrole: x\n---", "d", "x", "", "not the file's"},
		{"---\ndescription: d\ntype: t\n---", "d", "", "", "no role"},
	} {
		f := parse("n", c.text)
		flaws := strings.Join(f.flaws, "|")
		if f.Name != "n" || f.Description != c.description || f.Role != c.role || f.Body != c.body ||
			!strings.Contains(flaws, c.flaw) || c.flaw == "" && flaws != "" {
			t.Errorf("%q became %#v", c.text, f)
		}
	}
}

func TestTextCannotChangeTheHeader(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"---", "\n", "role: chief", "\"", "'", "\\", " ", ">", "#", "`", "é", "x"})),
		func(parts []string) string { return strings.TrimSpace(strings.Join(parts, "")) })
	rapid.Check(t, func(t *rapid.T) {
		f := Fact{Entry: Entry{"n", text.Draw(t, "description") + ".", "fact", "builder"}.brief(), Body: text.Draw(t, "body")}
		if got := parse("n", f.String()); got.Entry != f.Entry || got.Body != f.Body || len(got.flaws) > 0 {
			t.Fatalf("%q became %#v", f.String(), got)
		}
		if got := parse("n", "---\n"+f.Body); got.Name != "n" {
			t.Fatalf("a broken header became %#v", got)
		}
	})
}

func TestLinks(t *testing.T) {
	f := Fact{Entry: Entry{Description: "See [[a]]"}, Body: "[[b|label]] [[b\\|cell]] [[c#part]] [[a]] `[[code]]` [[ -f x ]] [[open\n" +
		"````toml\n[[table]]\n```\n[[inside]]\n````\n```[[span]]```\n[[Two words.md]]"}
	if got, want := f.links(), []string{"Two words", "a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSectionWithoutFacts(t *testing.T) {
	h := home.Home(t.TempDir())
	section, err := Section(h, "builder", "anything")
	if left, _ := os.ReadDir(string(h)); section != "" || err != nil || len(left) > 0 {
		t.Errorf("got %q and %v, and left %v", section, err, left)
	}
}

func TestSectionKeepsWhatMatters(t *testing.T) {
	h := home.Home(t.TempDir())
	write(t, Of(h), "invoice", "judge", "The invoices are rounded down")
	write(t, Of(h), "sources", "scout", "Cite only what you opened")
	for i := range 600 {
		write(t, Of(h), fmt.Sprint("filler-", i), []string{"builder", "judge"}[i%2], "In the form "+strings.Repeat("é", 150))
	}
	for _, c := range []struct{ role, about, wants, lacks string }{
		{"builder", "Fix the form of an Invoice", "- invoice (fact, judge): The invoices are rounded down\n", "- sources"},
		{"scout", "Look in the form", "full.\n- sources ", "- invoice"},
	} {
		section, err := Section(h, c.role, c.about)
		must(t, err)
		left := fmt.Sprintf("\n%d more are left out", 602-strings.Count(section, "\n- "))
		if len(section) > budget || len(section) < budget-500 || !strings.Contains(section, left) ||
			!strings.Contains(section, c.wants) || strings.Contains(section, c.lacks) {
			t.Errorf("%s got %d bytes:\n%s", c.role, len(section), section)
		}
	}
}

func TestIndexFollowsTheFiles(t *testing.T) {
	s, later := Store(t.TempDir()), time.Now().Add(time.Hour)
	expect := func(now time.Time, want string) {
		t.Helper()
		items, err := s.scanAt(now)
		must(t, err)
		var got []string
		for _, it := range items {
			got = append(got, it.Description)
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	write(t, s, "a", "x", "one")
	write(t, s, "b", "x", "two")
	expect(later.Add(-time.Hour), "one two")
	if len(s.loadIndex(0)) > 0 {
		t.Fatal("files that had only just changed were indexed")
	}

	// The index file is really used, and a damaged one is not.
	expect(later, "one two")
	index, err := os.ReadFile(s.path(indexFile))
	must(t, err)
	index = bytes.ReplaceAll(index, []byte("two"), []byte("cached"))
	must(t, os.WriteFile(s.path(indexFile), index, 0o600))
	expect(later, "one cached")
	must(t, os.WriteFile(s.path(indexFile), index[:len(index)-1], 0o600))
	expect(later, "one two")

	// An edit in place that keeps the size and the modification time.
	var before, after unix.Stat_t
	must(t, unix.Stat(s.file("a"), &before))
	for after = before; after.Ctim == before.Ctim; must(t, unix.Stat(s.file("a"), &after)) {
		write(t, s, "a", "x", "uno")
		must(t, os.Chtimes(s.file("a"), time.Time{}, time.Unix(before.Mtim.Unix())))
	}
	expect(later, "uno two")

	must(t, os.Remove(s.file("b")))
	write(t, s, "c", "x", "three")
	expect(later, "uno three")
}
