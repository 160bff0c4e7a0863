//go:build real

package intake_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/intake"
)

// Each way of crashing must come to one task of its own, with this in its title.
var crashes = map[string][][2]string{
	"go": {
		{"index", "panic in main.(*cart).item (shop.go)"}, {"nil", "panic in main.(*cart).item"}, {"bill", "panic in main.must"},
		{"ship", "panic in main.must"}, {"overflow", "fatal_error in main.p"}, {"recovered", "panic in main.must"}, {"handler", "panic in main.must"},
	},
	"js": {
		{"cart", "TypeError in total (shop.js)"}, {"items", "TypeError in total"}, {"bill", "in must"}, {"ship", "in must"},
		{"rejected", "Error in load"}, {"overflow", "RangeError in p"}, {"cause", "Error in wrap"}, {"logged", "SyntaxError in"},
	},
	"py": {
		{"price", "KeyError in price (shop.py)"}, {"stock", "KeyError in price"}, {"chained", "RuntimeError in price"},
		{"library", "RuntimeError in wrapped"}, {"overflow", "RecursionError in p"}, {"thread", "KeyError in price"},
		{"logged", "ValueError in <module>"}, {"group", "ZeroDivisionError in <module>"},
	},
}

// release puts the program in a folder of its own with its lines moved, and returns what runs it.
func release(t *testing.T, language string, moved int) func(how, data string) string {
	source, err := os.ReadFile("testdata/crash/shop." + language)
	file := filepath.Join(t.TempDir(), "shop."+language)
	if err == nil {
		err = os.WriteFile(file, append([]byte(strings.Repeat("\n", moved)), source...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	argv := map[string][]string{"go": {file + ".bin"}, "js": {"node", file}, "py": {"python3", file}}[language]
	if language == "go" {
		if out, err := exec.Command("go", "build", "-o", argv[0], file).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return func(how, data string) string {
		out, err := exec.Command(argv[0], append(argv[1:], how, data)...).CombinedOutput()
		if len(out) == 0 {
			t.Fatalf("%s said nothing: %v", argv[0], err)
		}
		return string(out)
	}
}

// journal is a process's output as journalctl shows it: with no empty lines, and tabs as spaces.
func journal(output string, pid int) (log string) {
	for line := range strings.Lines(strings.ReplaceAll(output, "\t", "        ")) {
		if line != "\n" {
			log += fmt.Sprintf("Jan 02 08:00:00 host shop[%d]: %s", pid, line)
		}
	}
	return log
}

func TestRealCrashesAreGrouped(t *testing.T) {
	for language, ways := range crashes {
		t.Run(language, func(t *testing.T) {
			old, later := release(t, language, 0), release(t, language, 7)
			var plain, prefixed string
			for i, way := range ways {
				plain += old(way[0], "ann")
				prefixed += journal(later(way[0], "some-other-name-42"), i)
			}
			plain += old("harmless", "ann")
			out := newCrew(t).Feed(plain+prefixed, "crew-board", "ingest", "--per-hour", "50")
			lines := strings.Split(out, "\n")
			if len(lines) != len(ways) {
				t.Fatalf("%d ways of crashing came to:\n%s", len(ways), out)
			}
			for i, line := range lines {
				var s intake.Sighting
				if err := json.Unmarshal([]byte(line), &s); err != nil || s.Count != 2 || !strings.Contains(s.Title, ways[i][1]) {
					t.Errorf("%v came to %s", ways[i], line)
				}
			}
		})
	}
}
