package loop

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A schedule is a cron line in a time zone.
type schedule struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func parseSchedule(line, timezone string) (s schedule, err error) {
	if s.zone, err = time.LoadLocation(cmp.Or(timezone, "Local")); err != nil {
		return s, fmt.Errorf(`unknown timezone %q; write a name such as "Europe/Lisbon"`, timezone)
	}
	var parsed cron.Schedule
	if strings.Contains(line, "=") || strings.HasPrefix(strings.TrimSpace(line), "@every") {
		err = errors.New("it is not a cron line")
	} else {
		parsed, err = cron.ParseStandard(sundayAsZero(line))
	}
	if err != nil {
		return s, fmt.Errorf(`schedule = %q: %w; write minute, hour, day, month and weekday, as in "30 7 * * mon-fri"`, line, err)
	}
	s.spec = parsed.(*cron.SpecSchedule)
	if s.spec.Minute == 0 || s.spec.Hour == 0 || s.spec.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return s, fmt.Errorf("schedule = %q never comes; correct it", line)
	}
	return s, nil
}

// sundayAsZero rewrites the weekday 7, which cron has and the library has not.
func sundayAsZero(line string) string {
	fields := strings.Fields(line)
	if len(fields) == 5 {
		fields[4] = strings.Trim(strings.NewReplacer("-7,", "-6,0,", ",7,", ",0,").Replace(","+fields[4]+","), ",")
	}
	return strings.Join(fields, " ")
}

// Next is the first time after a moment at which the loop fires. A schedule that names hours goes
// by the wall clock, so it fires once on a day when that time is skipped or repeated.
func (l Loop) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	spec, local := l.when.spec, after.In(l.when.zone)
	if spec.Hour&everyHour == everyHour {
		return spec.Next(local)
	}
	for wall := spec.Next(redate(local, time.UTC)); ; wall = spec.Next(wall) {
		t := redate(wall, l.when.zone)
		t = t.Add(max(0, wall.Sub(redate(t, time.UTC)))) // a skipped time comes late, never early
		if t.After(after) || wall.IsZero() {
			return t
		}
	}
}

// redate is the moment at which a clock in zone reads as t does.
func redate(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
