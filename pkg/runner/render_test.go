package runner_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"nightcrew/pkg/runner"
)

func render(t *testing.T, transcript string) string {
	var out strings.Builder
	must(t, runner.Render(&out, strings.NewReader(transcript)))
	return out.String()
}

func TestRenderRecordings(t *testing.T) {
	for name, wanted := range map[string][]string{
		"signal_INT":                {"> Bash echo one\n    one\n", "-- interrupted; $0.0136"},
		"session_resume":            {"\nok\n-- finished; $0.0068"},
		"perm_all_denied_exit0":     {"> Write /example/w/a.txt\n-- denied: Write\n  ! "},
		"err_529":                   {"-- retry 1 of 10: overloaded (529)", "-- failed: API Error"},
		"err_429_usage_limit_oauth": {"-- usage limit reached, until Jan"},
		"rate_limit_warning_oauth":  {"92%"},
	} {
		text := render(t, capture(t, name))
		has(t, text, wanted...)
		lacks(t, text, `"type"`)
	}
}

func TestRenderClipsResultsAndDisarmsControls(t *testing.T) {
	got := render(t, "red \x1b[31m\n"+
		`{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"\u001b1\n2\n3\n4\n5\n6"}]}]}}`)
	if want := "red \uFFFD[31m\n    \uFFFD1\n    2\n    3\n    4\n    … and 2 more\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenderPassesOtherLinesThrough(t *testing.T) {
	text := "ok  pkg\n\n{\"type\":\"suite\"}\n{ \"broken\n" + strings.Repeat("語", 500_000) + "\nno newline"
	if got := render(t, text); got != text {
		t.Errorf("got %d bytes, want %d: %.80q", len(got), len(text), got)
	}
}

func TestRenderFollowsALiveTranscript(t *testing.T) {
	transcript, run := io.Pipe()
	shown, screen := io.Pipe()
	go func() { screen.CloseWithError(runner.Render(screen, transcript)) }()
	defer run.Close()
	_, err := io.WriteString(run, "first\n")
	must(t, err)
	line, err := bufio.NewReader(shown).ReadString('\n')
	must(t, err)
	has(t, line, "first")
}
