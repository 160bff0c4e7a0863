package dispatch

import (
	"slices"
	"testing"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/task"
)

var now = time.Unix(1e9, 0)

func view(slots int) *View {
	c := &home.Crew{Settings: home.Defaults(), Roles: map[string]home.Role{"builder": {}, "judge": {}}}
	c.Slots, c.Projects = slots, map[string]home.Project{"app": {Review: "judge"}}
	return &View{Crew: c, Now: now}
}

func aTask(id int64, priority int, state task.State) task.Task {
	return task.Task{ID: id, Spec: task.Spec{Role: "builder", Project: "app", Priority: priority}, State: state}
}

func started(p Plan) (ids []int64) {
	for _, s := range p.Starts {
		ids = append(ids, s.Task.ID)
	}
	return ids
}

func TestFinishingComesFirstAndLandsInSingleFile(t *testing.T) {
	v := view(4)
	v.Finishing = []task.Task{
		aTask(1, 0, task.State{Status: task.Review}),
		aTask(2, 9, task.State{Status: task.Review, Checked: true}),
		aTask(3, 0, task.State{Status: task.Landing}),
		aTask(4, 9, task.State{Status: task.Landing, Intent: &task.Intent{}}),
	}
	open := task.State{Status: task.Open}
	if got, want := started(v.Plan(Queue{Ready: []task.Task{aTask(5, 0, open), aTask(6, 0, open)}})), []int64{4, 2, 1, 5}; !slices.Equal(got, want) {
		t.Errorf("started %v, want %v", got, want)
	}
}

func TestNothingStarves(t *testing.T) {
	for waited, wantTurn := range map[time.Duration]int{time.Minute: -1, time.Hour: turnEvery - 1} {
		old, turn := aTask(1, 9, task.State{Status: task.Open, Since: now.Add(-waited)}), -1
		for n := 0; n < 3*turnEvery && turn < 0; n++ { // urgent work keeps arriving, and the Conductor prefers it too
			urgent := aTask(int64(2+n), 0, task.State{Status: task.Open, Since: now})
			q := Queue{Ready: []task.Task{urgent, old}, Oldest: []task.Task{old}, Ranked: []int64{urgent.ID}, WorkRuns: n}
			if slices.Contains(started(view(1).Plan(q)), old.ID) {
				turn = n
			}
		}
		if turn != wantTurn {
			t.Errorf("after %s it started as number %d, want %d", waited, turn, wantTurn)
		}
	}
}
