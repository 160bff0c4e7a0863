package health

import (
	"slices"
	"testing"
)

func TestProtected(t *testing.T) {
	for dir, want := range map[string]int{
		"/Users/al/Documents/app": 1, "/Users/al/desktop": 1, "/Volumes/Stick/app": 1, "/Users/al/Library/Mobile Documents/x": 1,
		"/Users/al/src/Documents": 0, "/Users/al/Documents2": 0, "/Users/al/.nightcrew": 0,
	} {
		if got := protected("home", dir, "/Users/al"); len(got) != want {
			t.Errorf("%s: %v", dir, got)
		}
	}
}

func TestOnBattery(t *testing.T) {
	const battery = "\n -InternalBattery-0 (id=1)\t80%; present: true\n"
	if len(onBattery("Now drawing from 'Battery Power'"+battery)) != 1 || len(onBattery("Now drawing from 'AC Power'"+battery)) != 0 {
		t.Error("the source of power is misread")
	}
}

func TestPrograms(t *testing.T) {
	for script, want := range map[string][]string{
		"":                              nil,
		"go vet ./... && go test ./...": {"go", "go"},
		"make && cd web && ./test":      {"make"},
		"PATH=bin lint && unit":         nil,
		`grep "a && b" file && unit`:    {"grep"},
		"if [ -e x ]; then make; fi":    nil,
		"$TOOL test":                    nil,
	} {
		if got := programs(script); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}
