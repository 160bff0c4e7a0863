package intake

import (
	"strings"
	"testing"
	"unicode/utf8"

	"nightcrew/pkg/home"
)

// Whatever a log holds, a title is a few names, and a trace is bounded, fenced and without secrets.
func FuzzTraces(f *testing.F) {
	f.Add("panic: runtime error: made-up-key\n\ngoroutine 1 [running]:\nmain.pick(...)\n\t/src/main.go:12 +0x1d\n")
	f.Add("web-1  | TypeError: ```\nweb-1  |     at total (/app/shop.js:3:14)\nweb-1  |     at /app/b.js:1:2 {\n")
	f.Add("Jan  2 10:00:00 host shop[7]: Traceback (most recent call last):\n" + strings.Repeat(" ", 30) +
		"  File \"a.py\", line 5, in f\n" + strings.Repeat(" ", 30) + "KeyError: \x1b[31m1\n")
	f.Add("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: made-\rup-key `\r``")
	f.Fuzz(func(t *testing.T, log string) {
		s := newSplitter(func(found trace) {
			text := excerpt(found.text, home.Secrets{"KEY": "made-up-key"})
			if len(text) > maxText+len("\n[cut]\n") || strings.Contains(text, "```") || strings.Contains(text, "made-up-key") || strings.Contains(text, "\x1b") {
				t.Errorf("the trace is %q", text)
			}
			if len(strings.Fields(found.title)) > 7 || utf8.RuneCountInString(found.title) > 200 || strings.ContainsAny(found.title, "`\"'\n") {
				t.Errorf("the title is %q", found.title)
			}
		})
		for line := range strings.SplitSeq(strings.ToValidUTF8(log, ""), "\n") {
			s.add(line)
		}
		s.flush()
	})
}
