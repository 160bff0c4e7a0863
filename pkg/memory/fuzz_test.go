package memory

import (
	"slices"
	"strings"
	"testing"
)

// A correction rewrites the file, which must change no field, no other key and nothing of the body.
func FuzzHeader(f *testing.F) {
	f.Add("---\ndescription: >-\n  a: 'b'\ntags:\n- x\n\n# why\ndate created: 1\ntype: [t]\nrole: \"x\" # y\nstray\n---\nbody\n---\n")
	f.Add("---\nrole: x\nThe body.")
	f.Add("# Title")
	f.Fuzz(func(t *testing.T, text string) {
		was := parse("n", strings.ToValidUTF8(text, ""))
		now := parse("n", was.String())
		words := func(lines []string) []string { return strings.Fields(strings.Join(lines, " ")) }
		if now.brief() != was.brief() || now.Body != was.Body || !slices.Equal(words(now.extra), words(was.extra)) {
			t.Fatalf("%#v became %#v", was, now)
		}
		if line := was.brief().String(); strings.ContainsAny(line, "\t\r\n\x1b") {
			t.Fatalf("its line in the index is %q", line)
		}
	})
}

// A link before any text is found, and none in a block of code.
func FuzzLinks(f *testing.F) {
	f.Add("[[a|b]] `[[c]]`\n~~~\n[[d]]")
	f.Fuzz(func(t *testing.T, text string) {
		if links := (Fact{Body: "[[first]] " + text}).links(); !slices.Contains(links, "first") {
			t.Fatalf("found %q", links)
		}
		if links := (Fact{Body: strings.Repeat("`", len(text)+3) + "\n" + text}).links(); links != nil {
			t.Fatalf("found %q in code", links)
		}
	})
}
