//go:build real

package web_test

import (
	"encoding/json"
	"math"
	"os/exec"
	"testing"

	"nightcrew/pkg/board"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
	"nightcrew/pkg/task"
)

// priceOf is what the real client says that one reply costs.
func priceOf(t *testing.T, model string, tokens task.Tokens) float64 {
	server := standin.Start(t, func(standin.Request) standin.Reply { return standin.Reply{Text: "Done.", Tokens: tokens} })
	cmd := exec.Command(crewtest.Claude(t), "-p", "work", "--model", model, "--output-format", "json")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "ANTHROPIC_API_KEY=made-up"}
	for name, value := range server.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.Output()
	check(t, err)
	var result struct {
		Cost float64 `json:"total_cost_usd"`
	}
	check(t, json.Unmarshal(out, &result))
	return result.Cost
}

func TestTheSplitIsAtTheClientsPrices(t *testing.T) {
	const n = 1000
	for _, model := range []string{"opus", "sonnet", "haiku"} {
		var want [4]float64
		var cost float64
		for i, tokens := range []task.Tokens{{Input: n}, {Output: n}, {CacheRead: n}, {CacheWrite: n}} {
			want[i] = priceOf(t, model, tokens)
			cost += want[i]
		}
		usage := task.Usage{CostUSD: &cost, Tokens: task.Tokens{Input: n, Output: n, CacheRead: n, CacheWrite: n}}
		s := board.TotalOf(task.Run{Claim: task.Claim{Step: task.StepWork, Model: model}, Ending: &task.Ending{Usage: usage}}).Split
		for i, got := range []float64{s.Input, s.Output, s.CacheRead, s.CacheWrite} {
			if want[i] == 0 || math.Abs(got-want[i]) > 1e-9 {
				t.Errorf("%s: the split is %v, and by the client %v", model, s, want)
				break
			}
		}
	}
}
