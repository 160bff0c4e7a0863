package cli

import (
	"strconv"
	"strings"
	"time"

	"nightcrew/pkg/fault"
)

// Past reads a moment before now: a span ("8h", "2d"), a time of day, a date, or both.
func Past(typed string, now time.Time) (time.Time, error) { return moment(typed, now, -1) }

// Future is Past for a moment after now.
func Future(typed string, now time.Time) (time.Time, error) { return moment(typed, now, 1) }

func moment(typed string, now time.Time, way int) (time.Time, error) {
	now = now.Local()
	if span, err := time.ParseDuration(typed); err == nil && span >= 0 {
		return now.Add(time.Duration(way) * span), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(typed, "d"), 10, 16); err == nil && strings.HasSuffix(typed, "d") {
		return now.AddDate(0, 0, way*int(days)), nil
	}
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(typed, " ", ""))); err == nil {
			on := func(days int) time.Time {
				return time.Date(now.Year(), now.Month(), now.Day()+days, clock.Hour(), clock.Minute(), clock.Second(), 0, time.Local)
			}
			if on(0).Compare(now) == -way {
				return on(way), nil
			}
			return on(0), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, typed, time.Local); err == nil {
			return t, nil
		}
	}
	return now, fault.Usage("%q is not a time; write 07:00, 8h, 2d, 2027-01-31 or \"2027-01-31 07:00\"", typed)
}
