package home

// Report is the [report] table.
type Report struct{}

func (Report) problem() string { return "" }
