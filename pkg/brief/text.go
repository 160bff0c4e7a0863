package brief

import (
	"fmt"
	"strings"
	"time"

	"nightcrew/pkg/task"
)

type text struct{ strings.Builder }

func (t *text) say(format string, a ...any) { fmt.Fprintf(t, format+"\n", a...) }

func (t *text) heading(title string) { t.say("\n## %s\n", title) }

// quote fences what someone else wrote, unless that is nothing.
func (t *text) quote(quoted string, limit int) {
	if quoted = task.Clip(strings.TrimSpace(quoted), limit); quoted != "" {
		t.say("%s", Fence(quoted))
	}
}

// Fence puts text in a Markdown fence that it cannot close.
func Fence(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + text + "\n" + fence
}

// short writes 20m0s as 20m.
func short(d time.Duration) string {
	s := d.Round(time.Second).String()
	if strings.HasSuffix(s, "m0s") {
		return strings.TrimSuffix(s, "0s")
	}
	return s
}
