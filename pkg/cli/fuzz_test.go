package cli

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

// Only a date can put --since in the future, or --until in the past.
func FuzzMoment(f *testing.F) {
	for _, typed := range []string{"07:00", "3 PM", "8h", "65535d", "2027-01-31 07:00"} {
		f.Add(typed, uint32(1800000000))
	}
	f.Fuzz(func(t *testing.T, typed string, at uint32) {
		now := time.Unix(int64(at), 0)
		past, err := Past(typed, now)
		future, other := Future(typed, now)
		if dated := strings.Count(typed, "-") >= 2; (err == nil) != (other == nil) || dated && !past.Equal(future) || !dated && (past.After(now) || future.Before(now)) {
			t.Fatalf("at %s: %s, %v and %s, %v", now, past, err, future, other)
		}
	})
}

// Text stays text in a table and in a spreadsheet.
func FuzzCell(f *testing.F) {
	f.Add(" \r=1+1\x1b[2J\n\xff and more")
	f.Fuzz(func(t *testing.T, text string) {
		if line := Line(text, 10); utf8.RuneCountInString(line) > 10 || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("the line is %q", line)
		}
		if cell := csvCell(text); strings.IndexAny(cell, "=+-@\t\r") == 0 {
			t.Fatalf("the cell is %q", cell)
		}
	})
}
