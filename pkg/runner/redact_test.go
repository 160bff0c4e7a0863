package runner_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"nightcrew/pkg/home"
	"nightcrew/pkg/runner"
)

var secrets = home.Secrets{
	"KEY": "made-up-key", "LONGER": "made-up-key-two", "ODD": `pa"ss\<word>`, "PORT": "8080", "PEM": "first-line\nsecond-line",
}

func TestRedactHoweverItIsSplit(t *testing.T) {
	for text, want := range map[string]string{
		"a made-up-key, made-up-key-two, made-up-key": "a [KEY], [LONGER], [KEY]",
		"made-made-up-key-t on 8080, made-up":         "made-[KEY]-t on 8080, made-up",
		`pa"ss\<word> "pa\"ss\\<word>"`:               `[ODD] "[ODD]"`,
		`pa\"ss\\\u003cword\u003e pa\\\"ss\\\\<word>`: "[ODD] [ODD]",
		"first-line\nsecond-line\n":                   "[PEM]\n[PEM]\n",
		`"first-line\nsecond-line"`:                   `"[PEM]"`,
	} {
		if got := runner.RedactText(text, secrets); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for size := 1; size < len(text); size++ {
			var out strings.Builder
			w := runner.Redact(&out, secrets)
			for piece := range slices.Chunk([]byte(text), size) {
				_, err := w.Write(piece)
				must(t, err)
			}
			must(t, w.Close())
			if out.String() != want {
				t.Errorf("in pieces of %d: got %q, want %q", size, &out, want)
			}
		}
	}
}

func TestRedactHoldsBackNoCompleteLine(t *testing.T) {
	var out strings.Builder
	_, err := io.WriteString(runner.Redact(&out, secrets), "made-up\nfirst-line\nnow made-up")
	must(t, err)
	if want := "made-up\n[PEM]\nnow "; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
