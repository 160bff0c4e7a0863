//go:build real

package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// figures reads JSON lines into "row/field/subfield" and its value. A row is named by its field by.
func figures(t *testing.T, lines, by string) map[string]any {
	flat := map[string]any{}
	var add func(path string, value any)
	add = func(path string, value any) {
		fields, nested := value.(map[string]any)
		for name, field := range fields {
			add(path+"/"+name, field)
		}
		if !nested {
			flat[path] = value
		}
	}
	for in := json.NewDecoder(strings.NewReader(lines)); ; {
		var row map[string]any
		if err := in.Decode(&row); err == io.EOF {
			return flat
		} else if err != nil {
			t.Fatal(err)
		}
		delete(row, "title")
		add(fmt.Sprint(row[by]), row)
	}
}

func agree(t *testing.T, what string, got, want map[string]any) {
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("%s has %d figures, and jq %d", what, len(got), len(want))
	}
	for path, wanted := range want {
		a, isNumber := got[path].(float64)
		b, _ := wanted.(float64)
		tolerance := 1e-9
		if strings.HasSuffix(path, "slot_use") { // the clock goes on between the two
			tolerance = 0.01
		}
		if got[path] != wanted && (!isNumber || wanted == nil || math.Abs(a-b) > tolerance*b) {
			t.Errorf("%s: %s is %v, and by jq %v", what, path, got[path], wanted)
		}
	}
}

// The three windows take whole days, cut the first day, and cut the second.
func TestFiguresAgreeWithJq(t *testing.T) {
	c, morning := inventNight(t)
	files, err := filepath.Glob(c.Home.Path("ledger*.jsonl"))
	if err != nil || len(files) < 3 {
		t.Fatalf("the ledger is in %v: %v", files, err)
	}
	program, err := filepath.Abs("testdata/figures.jq")
	check(t, err)
	for _, back := range []time.Duration{48 * time.Hour, 8*time.Hour + 30*time.Minute, 3 * time.Hour} {
		since := morning.Add(-back).Format(time.RFC3339)
		jq := func(what string) string {
			return c.Do("jq", slices.Concat([]string{
				"-cs", "--arg", "what", what, "--arg", "since", since, "--arg", "now", morning.Format(time.RFC3339), "--argjson", "slots", "4", "-f", program,
			}, files)...)
		}
		agree(t, "stats since "+since, figures(t, c.Do("crew-ledger", "stats", "--since", since), "role"), figures(t, jq("stats"), "role"))
		for _, by := range []string{"role", "task", "project", "model", "day"} {
			agree(t, by+" since "+since, figures(t, c.Do("crew-ledger", "cost", "--by", by, "--limit", "0", "--since", since), by), figures(t, jq(by), by))
		}
		var night struct {
			Landed, Runs, Dearest int
			Cost, Reread          float64
		}
		check(t, json.Unmarshal([]byte(jq("night")), &night))
		text := c.Do("crew", "report", "--since", since) + c.Do("crew-ledger", "cost", "--by", "task", "--limit", "1", "--since", since)
		for _, want := range []string{
			fmt.Sprintf("\n%d landed;", night.Landed), fmt.Sprintf("; %d agent runs, $%.2f", night.Runs, night.Cost),
			fmt.Sprintf("About %.0f%% of the cost", 100*night.Reread/night.Cost), "chief carries 441k tokens a turn", fmt.Sprintf(`{"task":%d,`, night.Dearest),
		} {
			if !strings.Contains(text, want) {
				t.Errorf("want %q in:\n%s", want, text)
			}
		}
	}
}
