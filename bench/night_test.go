//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
)

// usualNight is how many changes land in one.
const usualNight = 50

// night has scripts write, gate, review and land so many changes, and gives the time for each.
func night(t *testing.T, c *crewtest.Crew, tasks int) span {
	c.Role("builder", `echo $CREW_RUN >src/$((CREW_TASK % 50)); crew-board done --summary "Checked the form"`, `owns = ["src/**"]`)
	c.Role("judge", "crew-board approve --score 8")
	before := c.Git("rev-parse", "main")
	c.Feed(strings.Repeat(`{"title":"Check a form","role":"builder"}`+"\n", tasks), "crew-board", "import")
	began := time.Now()
	c.Do("crew", "run")
	took := span(time.Since(began))
	if landed := c.Git("rev-list", "--count", before+"..main"); landed != fmt.Sprint(tasks) {
		t.Fatalf("%s of %d changes landed", landed, tasks)
	}
	return took / span(tasks)
}

// workedCrew is a new crew after a night of so many changes, and the time that each took.
func workedCrew(t *testing.T, tasks int) (*crewtest.Crew, span) {
	c := newCrew(t)
	c.Write(c.Home.SettingsFile(), `conductor = "never"`+"\n")
	c.Project("true", "judge")
	return c, night(t, c, tasks)
}

// bigRepo lands changes one at a time, in turn with one plain clone of the repository.
func (b *bench) bigRepo(t *testing.T) {
	c, _ := workedCrew(t, 1)
	addFiles(c)
	var crew, clone samples
	for i := range 3 {
		crew = append(crew, night(t, c, 1))
		began := time.Now()
		c.Git("clone", "-q", ".", fmt.Sprint("../clone", i))
		clone = append(clone, span(time.Since(began)))
	}
	b.add(beside("a task's whole life, 20,000 files", crew.median(), "git clone", clone.median()))
}

// slots works off a backlog of tasks that take a second each, and gives the time that slots lie idle.
func (b *bench) slots(t *testing.T) {
	const tasks, slots = 30, 3
	c := newCrew(t)
	c.Role("sleeper", "crew-board done & exec sleep 1")
	c.Feed(strings.Repeat(`{"title":"A second","role":"sleeper"}`+"\n", tasks), "crew-board", "import")
	began := time.Now()
	c.Do("crew", "run")
	took := span(time.Since(began))
	if done := len(c.Events("task.done")); done != tasks {
		t.Fatalf("%d tasks are done", done)
	}
	b.addRatio("30 one-second tasks in 3 slots", took, "with no gaps", span(tasks/slots*time.Second), 1/0.95)
}
