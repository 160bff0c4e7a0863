package github

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// An excerpt of a job's log keeps to its room, and is plain text.
func FuzzExcerpt(f *testing.F) {
	f.Add("2027-01-02T10:00:00.1Z \n##[group]Run make\n\x1b[31mFAIL é\n\tx\n"+strings.Repeat("ok\n", 40)+"##[error]1\nPost job cleanup.", uint8(20))
	f.Fuzz(func(t *testing.T, log string, size uint8) {
		room := int(size) + 20
		if text := excerpt(plain(log), room); len(text) > room+len("[…]\n") || !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r") {
			t.Fatalf("in %d bytes: %q", room, text)
		}
	})
}
