package loop

import (
	"testing"
	"time"
)

// A schedule that is taken fires again, later than any moment, on a whole minute.
func FuzzSchedule(f *testing.F) {
	f.Add("30 2 * * mon-7", uint32(1806195600))
	f.Add("*/20 * 29 2 ?", uint32(1800000000))
	f.Add("0 0 , * ,", uint32(0))
	f.Add("@daily", uint32(0))
	f.Fuzz(func(t *testing.T, line string, at uint32) {
		for _, zone := range []string{"Europe/Berlin", "America/Santiago"} {
			s, err := parseSchedule(line, zone)
			if err != nil {
				return
			}
			now := time.Unix(1_700_000_000+int64(at%1_000_000_000), 0)
			if next := (Loop{when: s}).Next(now); !next.After(now) || next.Second() != 0 {
				t.Fatalf("in %s, after %s comes %s", zone, now, next)
			}
		}
	})
}
