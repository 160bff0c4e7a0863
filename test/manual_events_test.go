package test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// emitters say how the source spells the types of event: in which files, and by which pattern.
// Most are put together from a family and a word, which is the pattern's group.
var emitters = []struct{ family, files, pattern string }{
	{"", "pkg/*/*.go", `(?:Type: +|\brecord\()"([a-z]+\.[a-z_]+)"`},
	{"", "pkg/*/*.go", `\t(?:Task|Hold|ci)[A-Z]\w+ += "([a-z]+\.[a-z_]+)"`},
	{"task.", "pkg/*/*.go", `\.(?:Move\([^,]+, [^,]+|[rR]evive\((?:tx, )?\w+), "(\w+)"`},
	{"task.", "pkg/land/*.go", `\.record\("(\w+)"`},
	{"run.", "pkg/*/*.go", `\.Event\("(\w+)", `},
	{"run.", "pkg/run/*.go", `\.record\(tx, "(\w+)"`},
	{"question.", "pkg/*/*.go", `\.Event\("(\w+)"\)`},
	{"memory.", "pkg/desk/*.go", `\.account\(tx, "(\w+)"`},
	{"loop.", "pkg/*/*.go", `\.Keep\(tx, "(\w+)"\)`},
	{"release.", "pkg/*/*.go", `(?:\.Ship\([^,]+, | Stage = )"(\w+)"`},
	{"charter.", "pkg/charter/*.go", `\.record\(tx, role, "(\w+)"`},
	{"crash.", "pkg/intake/*.go", `\.Action = "(\w+)"`},
}

// spelled returns the first group of each match in the source, tests apart.
func spelled(t *testing.T, files, pattern string) (words []string) {
	wanted := regexp.MustCompile(pattern)
	for _, name := range matching(t, files) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := fs.ReadFile(tree, name)
		noError(t, err)
		for _, match := range wanted.FindAllSubmatch(source, -1) {
			words = append(words, string(match[1]))
		}
	}
	if words == nil {
		t.Errorf("nothing in %s matches %s any more", files, pattern)
	}
	return words
}

func TestManualHasEveryEvent(t *testing.T) {
	t.Parallel()
	var code, families, documented, outcomes []string
	for _, e := range emitters {
		families = append(families, e.family)
		for _, word := range spelled(t, e.files, e.pattern) {
			code = append(code, e.family+word)
		}
	}
	for _, family := range spelled(t, "pkg/*/*.go", `Type: +"([a-z]+\.)" \+`) {
		if !slices.Contains(families, family) {
			t.Errorf("the events %s* need a row in emitters", family)
		}
	}
	var family string
	for _, s := range readPages(t, "docs/ledger.md")[0].spans {
		if before, word, _ := strings.Cut(s.text, "."); s.head == "Type" {
			if before != "" { // .word goes on with the family before it
				family = before
			}
			documented = append(documented, family+"."+word)
		} else if s.head == "Outcome" {
			outcomes = append(outcomes, s.text)
		}
	}
	agree(t, "event", code, documented)
	agree(t, "outcome", spelled(t, "pkg/task/*.go", `Outcome = "(\w+)"`), outcomes)
}
