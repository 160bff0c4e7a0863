//go:build bench

package bench

import (
	"fmt"
	"testing"

	"nightcrew/pkg/desk"
)

// rehearse plays a day in which 50 changes land, and 10 hourly loops have work every fourth time.
func (b *bench) rehearse(t *testing.T) {
	c := newCrew(t)
	c.Project("true", "judge")
	importTasks(t, c, 50, func(id int) desk.Line { return desk.Line{Role: "builder", Title: fmt.Sprint("Change ", id)} })
	for i := range 10 {
		dir := c.Do("loop-wrap", "new", fmt.Sprint("loop", i))
		c.Write(dir+"/loop.toml", fmt.Sprintf(`schedule = "%d * * * *"`, 6*i))
		c.Write(dir+"/precheck", `echo >>"$CREW_STATE/n"; [ $(($(wc -l <"$CREW_STATE/n") % 4)) != 0 ] || echo work`)
	}
	day := newProbe(`(?s)task 50 done.*Expected model calls: 160 \(builder 50, clerk 60, judge 50\).*No findings`, "crew", "rehearse", "--for", "24h")
	b.measure(t, c, day)
	b.add(alone("crew rehearse, a day of 10 loops and 50 tasks", day.wall.median()).wants(atMost(day.wall.median(), 30_000*ms)))
}
