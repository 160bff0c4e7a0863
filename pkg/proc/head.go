package proc

import "errors"

// ErrFull means that a Head was given more than its limit.
var ErrFull = errors.New("too much output")

// A Head is a writer that keeps the first Limit bytes. Beyond them it fails with ErrFull, which
// cuts the command off, or with Drain discards the rest.
type Head struct {
	Data  []byte
	Limit int
	Drain bool
}

func (h *Head) Write(p []byte) (int, error) {
	n := min(len(p), max(h.Limit-len(h.Data), 0))
	h.Data = append(h.Data, p[:n]...)
	if n < len(p) && !h.Drain {
		return n, ErrFull
	}
	return len(p), nil
}
