package home

// Limits bound each run where the launcher can, which is under systemd.
type Limits struct {
	Memory string `toml:"memory"`
	CPU    string `toml:"cpu"`
}

func (l Limits) problem() string { return "" }
