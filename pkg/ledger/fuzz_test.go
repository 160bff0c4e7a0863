package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Wherever a crash cuts the file, and whatever it leaves after that, appending makes it whole.
func FuzzTornEnd(f *testing.F) {
	f.Add(uint16(4090), uint16(8200), "")
	f.Add(uint16(1), uint16(30), "\x00\x00")
	l := Ledger(filepath.Join(f.TempDir(), "ledger.jsonl"))
	f.Fuzz(func(t *testing.T, width, cut uint16, debris string) {
		var lines []string
		for seq := range 3 {
			lines = append(lines, fmt.Sprintf(`{"seq":%d,"text":"%*s"}`, seq+1, width, ""))
		}
		whole := strings.Join(lines, "\n") + "\n"
		if err := os.WriteFile(string(l), []byte(whole[:int(cut)%len(whole)]+strings.ReplaceAll(debris, "\n", "")), 0o600); err != nil {
			t.Fatal(err)
		}
		end, err := l.End()
		if err == nil {
			err = l.Append(end, func(yield func([]byte, error) bool) {
				for _, line := range lines[end.Seq:] {
					yield([]byte(line), nil)
				}
			})
		}
		if got, _ := os.ReadFile(string(l)); err != nil || string(got) != whole {
			t.Fatalf("got %.200q, %v", got, err)
		}
	})
}
