package charter

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/task"
)

// reverts is the exact chance that a version is reverted, where each task goes badly with the
// chance before under the old version, measured on so many tasks, and after under the new one.
func reverts(measured int, before, after float64) (sum float64) {
	for bad := range measured + 1 {
		weight := choose(measured, bad) * math.Pow(before, float64(bad)) * math.Pow(1-before, float64(measured-bad))
		going := []float64{1} // by the number of bad tasks so far
		for n := 1; n <= probation; n++ {
			next := make([]float64, n+1)
			for k, p := range going {
				next[k] += p * (1 - after)
				next[k+1] += p * after
			}
			for k, p := range next {
				if worse(Tally{measured, bad}, Tally{n, k}) {
					sum, next[k] = sum+weight*p, 0
				}
			}
			going = next
		}
	}
	return sum
}

func TestTheManualGivesTheExactErrorRates(t *testing.T) {
	var table strings.Builder
	for _, rates := range [][2]float64{{.1, .1}, {.3, .3}, {.5, .5}, {.5, .3}, {.1, .3}, {.1, .5}, {.3, .6}, {.3, .8}, {.5, .9}, {.5, 1}} {
		fmt.Fprintf(&table, "| %.0f%% | %.0f%% |", 100*rates[0], 100*rates[1])
		for _, measured := range []int{mostBaseline, 20, leastBaseline, 0} {
			fmt.Fprintf(&table, " %.1f%% |", 100*reverts(measured, rates[0], rates[1]))
		}
		table.WriteString("\n")
	}
	if manual, _ := os.ReadFile("../../docs/charters.md"); !strings.Contains(string(manual), table.String()) {
		t.Errorf("docs/charters.md lacks these rows:\n%s", &table)
	}
	for measured := range mostBaseline + 1 {
		for rate := 0.05; rate < 1; rate += 0.05 {
			if p := reverts(measured, rate, rate); p > 0.04 && (measured >= leastBaseline || rate < 0.61) {
				t.Errorf("false alarms: %.3f, at a rate of %.2f measured on %d tasks", p, rate, measured)
			}
		}
	}
}

// Fisher's own example: all of 4 cups of 8 have the chance 1/70, and 3 or more 17/70.
func TestChoose(t *testing.T) {
	if all, three := choose(8, 4), choose(4, 3)*choose(4, 1); math.Round(all) != 70 || three != 16 || choose(3, 5) != 0 {
		t.Errorf("got %v, %v and %v", all, three, choose(3, 5))
	}
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		old           Tally
		marks         string
		fails, passes bool
	}{
		{Tally{40, 0}, "bbbb", false, false},
		{Tally{40, 0}, "bbbbb", true, false},
		{Tally{40, 0}, "bbbb" + strings.Repeat("g", 16) + "bbbb", false, true},
		{Tally{40, 12}, "bbbbb", true, false},
		{Tally{40, 12}, "ppbppbppbppbppb", false, false}, // the reviewer is behind
		{Tally{40, 12}, strings.Repeat("g", 19) + "p", false, false},
	} {
		var tries []Try
		for _, m := range c.marks {
			tries = append(tries, Try{Mark: Mark(strings.IndexRune("pgb", m))})
		}
		if _, fails, passes := judge(c.old, tries); fails != c.fails || passes != c.passes {
			t.Errorf("%s after %s: fails %v, passes %v", c.marks, c.old, fails, passes)
		}
	}
}

func TestFirstTry(t *testing.T) {
	const uncounted = Mark(-1)
	for _, c := range []struct {
		story  string
		status task.Status
		want   Mark
	}{
		{"work:done check:passed review:approved land:red", task.Open, Good},
		{"work:done land:landed", task.Done, Good},
		{"work:done", task.Done, Good},
		{"work:done check:red work:done check:passed review:approved", task.Done, Bad},
		{"work:done check:refused", task.Open, Bad},
		{"work:done check:passed review:rejected", task.Open, Bad},
		{"work:done check:passed work:done check:passed review:approved", task.Done, Bad}, // by hand
		{"work:no_progress work:done land:landed", task.Done, Bad},
		{"work:blocked", task.Blocked, Bad},
		{"work:timeout", task.Open, Bad},
		{"work:limited work:auth work:stopped work:lost work:done land:landed", task.Done, Good},
		{"work:limited work:stopped", task.Open, uncounted},
		{"work:done check:conflict work:done land:landed", task.Done, Good},
		{"work:done check:waiting check:passed review:no_progress", task.Review, Pending},
		{"work:done check:passed", task.Cancelled, uncounted},
	} {
		var story []task.Run
		for word := range strings.FieldsSeq(c.story) {
			step, outcome, _ := strings.Cut(word, ":")
			story = append(story, task.Run{
				Role: map[string]string{"work": "builder", "review": "judge"}[step], Claim: task.Claim{Step: task.Step(step)},
				Start: &task.Start{}, Ending: &task.Ending{Outcome: task.Outcome(outcome)},
			})
		}
		try, ok := firstTry("builder", task.Task{State: task.State{Status: c.status}}, story)
		if !ok {
			try.Mark = uncounted
		}
		if try.Mark != c.want {
			t.Errorf("%s: got %d, want %d", c.story, try.Mark, c.want)
		}
	}
}
