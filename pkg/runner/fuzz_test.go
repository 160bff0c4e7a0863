package runner

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
)

// Wherever a long string is clipped, its event still parses, and the next line is whole.
func FuzzLines(f *testing.F) {
	f.Add(`é\"\u00e9\\`, uint8(3))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		event := []byte(`{"a":"` + strings.Repeat("x", maxString-int(room)) + text + `"}`)
		if !json.Valid(event) || strings.Contains(text, "\n") || len(event) > maxLine/2 {
			return
		}
		var got [][]byte
		l := lines{emit: func(line []byte) error { got = append(got, bytes.Clone(line)); return nil }}
		if _, err := l.Write(append(event, "\nnext\n"...)); err != nil || len(got) != 2 || !json.Valid(got[0]) || string(got[1]) != "next\n" {
			t.Fatalf("got %d lines, and %v", len(got), err)
		}
	})
}

// Whatever a client prints, a failure has a cause of one line, and the transcript commands no terminal.
func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"system","subtype":"init","session_id":"s"}
{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","name":"Bash","input":{"command":"\u001b[2J"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":[{"type":"text","text":"a\nb"}]}]}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","utilization":1,"resetsAt":1800000000}}
{"type":"result","is_error":true,"errors":["a\nb"],"api_error_status":429,"modelUsage":{"m":{"costUSD":1}}}`)
	f.Add(`{"type":"thread.started","thread_id":"t"}
{"type":"item.completed","item":{"type":"file_change","status":"failed","changes":[{"path":"a"}]}}
{"type":"turn.failed","error":{"message":"a\nb"}}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, stream string) {
		for _, kind := range []string{home.RunnerClaude, home.RunnerCodex} {
			client := New(Request{Role: home.Role{Runner: kind}, ConfigDir: dir})
			_, err := client.Write([]byte(stream))
			if r := client.Result(proc.Exit{}, ""); err != nil || r.Failure != "" && r.Cause == "" || strings.Contains(r.Cause, "\n") {
				t.Fatalf("%s: %+v, %v", kind, r, err)
			}
		}
		var shown strings.Builder
		err := Render(&shown, strings.NewReader(stream))
		if err != nil || strings.ContainsFunc(shown.String(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("shown as %q, %v", &shown, err)
		}
	})
}

// A secret is gone however the stream is cut, and other text is as it was.
func FuzzRedact(f *testing.F) {
	f.Add("made-made-", `up"<key>`, uint8(2))
	f.Fuzz(func(t *testing.T, around, secret string, size uint8) {
		secret = "made-up-" + strings.Trim(strings.ReplaceAll(secret, "\n", ""), "\r") + "."
		secrets, text := home.Secrets{"KEY": secret}, around+secret+around
		var out strings.Builder
		w := Redact(&out, secrets)
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			_, _ = w.Write(piece) // a Builder cannot fail
		}
		if err := w.Close(); err != nil || out.String() != RedactText(text, secrets) || strings.Contains(out.String(), secret) && !strings.Contains(secret, "[KEY]") {
			t.Fatalf("got %q, %v", &out, err)
		}
		if !strings.Contains(around, "made-up-") && RedactText(around, secrets) != around {
			t.Fatal("other text was changed")
		}
	})
}

// An import is found whatever follows it, and never names an absolute path.
func FuzzImports(f *testing.F) {
	f.Add("See @b.md, @/etc/passwd and @../c.\n```\n@d\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if paths := imports("docs/CLAUDE.md", "@a.md\r\n"+text); len(paths) == 0 || paths[0] != "docs/a.md" || slices.ContainsFunc(paths, path.IsAbs) {
			t.Fatalf("got %q", paths)
		}
	})
}
