package health

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"time"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// memory is what one pass leaves for the next. It is a file, because it must outlast a broken board.
type memory struct {
	Checks map[string]record `json:"checks"`
	// Told holds the findings of which the owner was told without the board.
	Told []fault.Finding `json:"told,omitempty"`
	// Notify is the notify command as last read, for when crew.toml cannot be.
	Notify []string `json:"notify,omitempty"`
	// Woken holds the times within a day at which the Guardian role was given a task.
	Woken []time.Time `json:"woken,omitempty"`

	file  string
	saved []byte
}

// A record is one check's latest run.
type record struct {
	Time     time.Time       `json:"time,omitzero"`
	Findings []fault.Finding `json:"findings,omitempty"`
	// Suspects holds when each suspicion was first had.
	Suspects map[string]time.Time `json:"suspects,omitempty"`
}

func (r record) has(key string) bool { return contains(r.Findings, key) }

// recall starts afresh if the file is missing or damaged.
func recall(h home.Home) *memory {
	m := &memory{file: h.Path("guardian.json")}
	m.saved, _ = os.ReadFile(m.file)
	if json.Unmarshal(m.saved, m) != nil || m.Checks == nil {
		m.Checks = map[string]record{}
	}
	return m
}

// save writes only a change.
func (m *memory) save() error {
	data, err := json.MarshalIndent(m, "", "  ")
	if data = append(data, '\n'); err != nil || bytes.Equal(data, m.saved) {
		return err
	}
	m.saved = data
	return durable.Write(m.file, data, 0o600)
}

// open lists the findings of the vital checks, or of the others.
func (m *memory) open(vital bool) (findings []fault.Finding) {
	for _, c := range checklist() {
		if (c.vital != nil) == vital {
			findings = merge(findings, m.Checks[c.name].Findings)
		}
	}
	return findings
}

func contains(findings []fault.Finding, key string) bool {
	return slices.ContainsFunc(findings, func(f fault.Finding) bool { return f.Key == key })
}

// merge keeps the first finding with each key.
func merge(findings, more []fault.Finding) []fault.Finding {
	for _, f := range more {
		if !contains(findings, f.Key) {
			findings = append(findings, f)
		}
	}
	return findings
}
