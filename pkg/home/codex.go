package home

// Codex is the [codex] table.
type Codex struct{}
