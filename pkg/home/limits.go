package home

import (
	"slices"
	"strconv"
)

// Limits bound each run where the launcher can, which is under systemd. "" sets no limit.
type Limits struct {
	// Memory is a size such as "4G", or a share of the machine's memory such as "25%".
	Memory string `toml:"memory"`
	// CPU is a share of one core: "200%" is two cores.
	CPU string `toml:"cpu"`
}

// problem is stricter than systemd, which would take "4" as four bytes and kill every run.
func (l Limits) problem() string {
	if n, unit := quantity(l.Memory); l.Memory != "" && (n == 0 || !slices.Contains([]string{"M", "G", "T", "%"}, unit) || unit == "%" && n > 100) {
		return `limits.memory must be a whole number of M, G or T, such as "4G", or a share such as "25%"`
	}
	if n, unit := quantity(l.CPU); l.CPU != "" && (n == 0 || unit != "%") {
		return `limits.cpu must be a share of one core, such as "50%" or "200%"`
	}
	return ""
}

// quantity splits "4G" into 4 and "G". The number is zero where the text has another form.
func quantity(text string) (n uint64, unit string) {
	cut := max(len(text)-1, 0)
	n, err := strconv.ParseUint(text[:cut], 10, 24)
	if err != nil || text[0] == '0' {
		return 0, ""
	}
	return n, text[cut:]
}
