package home

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"nightcrew/pkg/durable"
)

// Register appends a project to crew.toml, unless that would leave the file broken.
func (h Home) Register(p Project) error {
	return h.rewrite(func(text string) string {
		return text + fmt.Sprintf("\n[projects.%s]\nrepo = %s\nbranch = %s\nsetup = %s\ngate = %s\nreview = %s\n",
			p.Name, quote(p.Repo), quote(p.Branch), quote(p.Setup), quote(p.Gate), quote(p.Review))
	})
}

// SettleGate replaces the line gate = "auto" that Register wrote, so that no later change to the
// project can swap its own gate. A table that a person has written otherwise is left as it is.
func (h Home) SettleGate(project, setup, gate string) error {
	return h.rewrite(func(text string) string {
		lines := strings.Split(text, "\n")
		start := slices.Index(lines, "[projects."+project+"]")
		for i := start + 1; start >= 0 && i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "["); i++ {
			if lines[i] == "gate = "+quote(Auto) {
				lines[i] = "gate = " + quote(gate)
				if lines[i-1] == `setup = ""` {
					lines[i-1] = "setup = " + quote(setup)
				}
			}
		}
		return strings.Join(lines, "\n")
	})
}

func (h Home) rewrite(change func(string) string) error {
	lock, err := durable.Acquire(h.LockFile("settings"))
	if err != nil {
		return err
	}
	defer lock.Release()
	old, err := ReadFile(h.SettingsFile())
	if err != nil {
		return err
	}
	text := change(old)
	if text == old {
		return nil
	}
	if _, err := h.parse(text); err != nil {
		return fmt.Errorf("cannot change the project by itself: %w", err)
	}
	return WriteFile(h.SettingsFile(), text)
}

// quote writes a TOML string. JSON's escapes are all TOML's too.
func quote(s string) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // every string encodes
	return strings.TrimSpace(out.String())
}
