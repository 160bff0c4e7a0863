package home

// A Watch is one process that the watchdog minds.
type Watch struct {
	PIDFile         string   `toml:"pid_file"`
	Cwd             string   `toml:"cwd"`
	AncestorPIDFile string   `toml:"ancestor_pid_file"`
	Restart         []string `toml:"restart"`
	Cooldown        Duration `toml:"cooldown"`
}

func (s Settings) watchProblem() string { return "" }
