package cli

import (
	"testing"
	"time"
)

func TestMoments(t *testing.T) {
	now := time.Date(2027, 1, 10, 22, 0, 0, 0, time.Local)
	for typed, want := range map[string][2]string{
		"07:00":      {"10 07:00", "11 07:00"},
		"7 AM":       {"10 07:00", "11 07:00"},
		"23:30":      {"09 23:30", "10 23:30"},
		"90m":        {"10 20:30", "10 23:30"},
		"2d":         {"08 22:00", "12 22:00"},
		"2027-01-03": {"03 00:00", "03 00:00"},
	} {
		past, _ := Past(typed, now)
		future, err := Future(typed, now)
		if got := [2]string{past.Format("02 15:04"), future.Format("02 15:04")}; got != want || err != nil {
			t.Errorf("%s: got %v, %v", typed, got, err)
		}
	}
	if _, err := Future("7", now); err == nil {
		t.Error("7 could be an hour or a span, and must be refused")
	}
}
