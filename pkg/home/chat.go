package home

// Chat is the [chat] table.
type Chat struct{}

func (Chat) problem() string { return "" }
