package loop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func scheduled(t *testing.T, line, zone string) Loop {
	s, err := parseSchedule(line, zone)
	if err != nil {
		t.Fatal(err)
	}
	return Loop{when: s}
}

// firings ticks every five minutes through a year, as the timer does, and counts by local date.
func firings(l Loop) map[string]int {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, l.when.zone).Add(-time.Second)
	dates, due := map[string]int{}, l.Next(start)
	for now := start.Add(2 * time.Second); now.Year() == 2027; now = now.Add(5 * time.Minute) {
		if !due.After(now) {
			dates[now.Format(time.DateOnly)]++
			due = l.Due(Record{Fired: now}, now)
		}
	}
	return dates
}

func TestOnceADateAcrossDaylightSaving(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Europe/Lisbon", "America/Santiago", "Australia/Lord_Howe"} {
		for _, line := range []string{"30 2 * * *", "30 1 * * *", "0 2 * * *", "0 0 * * *", "30 23 * * *"} {
			dates := firings(scheduled(t, line, zone))
			for date, n := range dates {
				if n != 1 {
					t.Errorf("%q in %s fired %d times on %s", line, zone, n, date)
				}
			}
			if len(dates) != 365 {
				t.Errorf("%q in %s fired on %d dates", line, zone, len(dates))
			}
		}
	}
}

func TestHourlyFollowsRealTime(t *testing.T) {
	dates := firings(scheduled(t, "15 * * * *", "Europe/Berlin"))
	if dates["2027-03-28"] != 23 || dates["2027-10-31"] != 25 {
		t.Errorf("the short day had %d firings, and the long one %d", dates["2027-03-28"], dates["2027-10-31"])
	}
}

func TestSchedules(t *testing.T) {
	saturday := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for line, want := range map[string]string{"0 9 * * 7": "Sun 09:00", "0 9 * * 5-7": "Sun 09:00", "0 9 * * mon-fri": "Mon 09:00", "@daily": "Sun 00:00"} {
		if got := scheduled(t, line, "UTC").Next(saturday).Format("Mon 15:04"); got != want {
			t.Errorf("%q is next at %s, not %s", line, got, want)
		}
	}
	for _, line := range []string{"", "daily", "TZ=UTC", "@every 1s", "0 0 30 2 *", "60 * * * *", "* * * * * *", ", * * * *"} {
		if _, err := parseSchedule(line, ""); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}

func TestLintTellsMemoryFromMemory(t *testing.T) {
	for text, refers := range map[string]bool{
		"Check your memory first.": true, "See [[deploy-rules]].": true, "Read MEMORY.md": true, "Run crew-memory search x": true,
		"Say which process uses the most memory.": false, "if [[ -f x ]]": false,
	} {
		if recall().MatchString(text) != refers {
			t.Errorf("%q: want %v", text, refers)
		}
	}
}

func TestSettleFinishesAfterAKill(t *testing.T) {
	for _, left := range [][]string{{"kept/old", "5/new"}, {"5/new"}, {"kept/new"}} {
		s := State(t.TempDir())
		for _, file := range append(left, "4/failed", "6/draft", "8/later") {
			path := filepath.Join(string(s), file)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
				t.Fatal("cannot make", path)
			}
		}
		err := s.Settle(Record{Kept: 5, Draft: 6}, 7)
		files, _ := filepath.Glob(string(s) + "/*/*")
		if got := strings.ReplaceAll(strings.Join(files, " "), string(s)+"/", ""); err != nil || got != "6/draft 8/later kept/new" {
			t.Errorf("from %v: %s, %v", left, got, err)
		}
	}
}
