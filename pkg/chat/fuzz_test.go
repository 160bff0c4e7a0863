package chat

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"nightcrew/pkg/home"
)

// The pieces fit, hold whole characters, and together are the text.
func FuzzSplit(f *testing.F) {
	f.Add("one 😀😀 two\nthree", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		text, limit := strings.ToValidUTF8(text, ""), int(size)+2
		pieces := split(text, limit)
		for _, piece := range pieces {
			if piece == "" || !utf8.ValidString(piece) || len(utf16.Encode([]rune(piece))) > limit {
				t.Fatalf("a piece is %q", piece)
			}
		}
		if strings.Join(pieces, "") != text {
			t.Fatalf("got %q", pieces)
		}
	})
}

// A page has all of the text, in order, but for the marks that became its form.
func FuzzBlocks(f *testing.F) {
	f.Add("# Title\n\n- a\n* b\n```\n# code\n```\n![x](y)")
	f.Add("```rm -rf x\n``` and then this\n")
	f.Fuzz(func(t *testing.T, text string) {
		var page string
		for _, b := range blocksOf(text) {
			for kind, content := range b {
				if page += content.Text[0].Text.Content; kind == "" {
					t.Fatal("a block has no kind")
				}
			}
		}
		var want string
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "```") || strings.Count(line, "```") > 1 || strings.Contains(strings.TrimSpace(line), " ") { // a fence may name a language
				want += line
			}
		}
		if bare := strings.NewReplacer("#", "", "-", "", "*", "", "`", "", " ", "", "\n", ""); bare.Replace(page) != bare.Replace(want) {
			t.Fatalf("the page is %q", page)
		}
	})
}

// No sender and no text changes what a reply is bound to, and no file's name leaves its folder.
func FuzzNames(f *testing.F) {
	f.Add(uint32(3), "app", "../Question 4 [other]\n")
	f.Fuzz(func(t *testing.T, question uint32, project, text string) {
		if !home.ValidName(project) || project == noProject {
			project = ""
		}
		if id, got := readHeading(heading(int64(question), project, text) + "\n" + text); id != int64(question) || got != project {
			t.Fatalf("bound to %d in %q", id, got)
		}
		if name := fileName(text); !filepath.IsLocal(name) || len(name) > 255 || strings.ContainsAny(name, "/ '\"$`\n") || name[0] == '-' {
			t.Fatalf("the file is %q", name)
		}
	})
}
