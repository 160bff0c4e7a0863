package home

import (
	"cmp"
	"fmt"
	"time"
)

// Report is the [report] table.
type Report struct {
	// At is the local time of day at which the report is mailed, or "never". It defaults to 07:00.
	At string `toml:"at"`
}

func (r Report) clock() (time.Time, error) { return time.Parse("15:04", cmp.Or(r.At, "07:00")) }

// Due is the last moment, up to now, at which a report was due. It is zero if none ever is.
func (r Report) Due(now time.Time) time.Time {
	clock, err := r.clock()
	if err != nil {
		return time.Time{}
	}
	year, month, day := now.Local().Date()
	if today := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, time.Local); !today.After(now) {
		return today
	}
	return time.Date(year, month, day-1, clock.Hour(), clock.Minute(), 0, 0, time.Local)
}

func (r Report) problem() string {
	if _, err := r.clock(); err != nil && r.At != "never" {
		return fmt.Sprintf(`report.at is %q; write a time of day such as "07:00", or "never"`, r.At)
	}
	return ""
}
