package runner_test

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"

	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
)

func TestHugeResultIsClippedAndStillCounts(t *testing.T) {
	const unit = `é\"\u00e9\\`
	for shift := range len(unit) { // the cut falls on each byte in turn
		text := strings.Repeat("x", shift) + strings.Repeat(unit, 100_000)
		r := judge(t, request(t), strings.Replace(capture(t, "session_resume"), `"result":"ok"`, `"result":"`+text+`"`, 1), clean, "")
		if r.Failure != "" || len(r.Text) > 200_000 || !strings.HasSuffix(r.Text, "…") || strings.ContainsRune(r.Text, '\uFFFD') {
			t.Fatalf("shift %d: %q, with %d bytes of text", shift, r.Cause, len(r.Text))
		}
		costs(t, r, 0.0068)
	}
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestFloodsTakeLittleMemory(t *testing.T) {
	chunk := bytes.Repeat([]byte("x"), 32<<10)
	for _, kind := range []string{home.RunnerClaude, home.RunnerCommand} {
		req := request(t)
		req.Role.Runner = kind
		client := runner.New(req)
		both := io.MultiWriter(client, runner.Redact(io.Discard, home.Secrets{"KEY": "made-up-key"}))
		before := liveHeap()
		for _, start := range []string{"\nplain", "\n{", "\n{\"type\":\"user\",\"text\":\""} {
			_, err := io.WriteString(both, start)
			for range 256 {
				must(t, err)
				_, err = both.Write(chunk)
			}
			if grown := liveHeap() - before; grown > 3<<20 {
				t.Errorf("%s holds %d bytes of an 8 MB line that starts %q", kind, grown, start)
			}
		}
		_, err := io.WriteString(both, "\n"+capture(t, "session_resume"))
		must(t, err)
		if r := client.Result(clean, ""); r.Failure != "" {
			t.Errorf("%s, after the flood: %s", kind, r.Cause)
		}
	}
}
