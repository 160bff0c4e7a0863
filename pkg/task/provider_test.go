package task_test

import (
	"testing"
	"time"

	"nightcrew/pkg/task"
)

func TestALimitHoldsOnlyItsOwnProvider(t *testing.T) {
	on := func(provider string) task.Run {
		return task.Run{ID: 1, Task: 1, Role: "judge", Claim: task.Claim{Step: task.StepWork, Model: "any", Provider: provider}}
	}
	for limited, other := range map[string]string{"": "codex", "codex": ""} {
		c, r := task.Change{Now: time.Now()}, on(limited)
		r.Ending = &task.Ending{Outcome: task.OutLimited}
		c.End(task.Task{ID: 1, State: task.State{Status: task.Running, Run: 1}}, r, task.Rules{})
		var holds task.Holds
		for _, e := range c.Events {
			if e.Hold != nil {
				holds = append(holds, *e.Hold)
			}
		}
		_, own := holds.Against(on(limited), nil, c.Now)
		if _, foreign := holds.Against(on(other), nil, c.Now); !own || foreign {
			t.Errorf("a limit of %q holds its own runs: %v, the other's: %v", limited, own, foreign)
		}
	}
}
