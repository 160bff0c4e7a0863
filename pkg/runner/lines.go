package runner

import "unicode/utf8"

const (
	maxString = 128 << 10
	maxLine   = 1 << 20
)

// lines cuts a stream into lines, in bounded memory. An event is huge only through its strings (a
// file that was written, a picture that was read), so those are clipped and the event still
// parses. Any other overlong line arrives in pieces, of which only the last ends in a newline.
type lines struct {
	// emit must not keep its argument.
	emit func(line []byte) error

	buf []byte
	// Where the scan of a JSON line stands.
	inString, escaped, clipped bool
	hexDigits, stringStart     int
}

func (l *lines) Write(p []byte) (int, error) {
	for i, b := range p {
		if len(l.buf) >= maxLine && (utf8.RuneStart(b) || len(l.buf) >= maxLine+utf8.UTFMax) {
			if err := l.flush(); err != nil {
				return i, err
			}
		}
		if b == '\n' || len(l.buf) == 0 || l.buf[0] != '{' || l.keeps(b) {
			l.buf = append(l.buf, b)
		}
		if b == '\n' {
			if err := l.flush(); err != nil {
				return i, err
			}
		}
	}
	return len(p), nil
}

// keeps follows a JSON line by one byte. It clips only between characters and escapes.
func (l *lines) keeps(b byte) bool {
	switch {
	case !l.inString:
		l.inString, l.stringStart = b == '"', len(l.buf)
	case l.escaped:
		l.escaped = false
		if b == 'u' {
			l.hexDigits = 4
		}
	case l.hexDigits > 0:
		l.hexDigits--
	case b == '"':
		l.inString, l.clipped = false, false
	default:
		l.escaped = b == '\\'
		if !l.clipped && len(l.buf)-l.stringStart > maxString && utf8.RuneStart(b) {
			l.clipped, l.buf = true, append(l.buf, "…"...)
		}
	}
	return !l.clipped
}

// flush emits what there is of the current line.
func (l *lines) flush() error {
	line := l.buf
	*l = lines{emit: l.emit, buf: line[:0]}
	if len(line) == 0 {
		return nil
	}
	return l.emit(line)
}
