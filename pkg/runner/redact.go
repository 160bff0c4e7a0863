package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"nightcrew/pkg/home"
)

// minSecret keeps values such as "true" or a port number from blotting out ordinary text.
const minSecret = 8

// Redact passes one stream on to w with each secret replaced by [NAME]. It holds back only an end
// that could be the start of a secret, and so never a complete line. Close writes that end, and
// leaves w open.
func Redact(w io.Writer, secrets home.Secrets) io.WriteCloser {
	r := &redactor{to: w}
	for name, value := range secrets {
		for _, form := range forms(value) {
			r.needles = append(r.needles, needle{[]byte(form), "[" + name + "]"})
			r.starts[form[0]] = true
		}
	}
	slices.SortFunc(r.needles, func(a, b needle) int { // longest first: one secret may begin with another
		return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.label, b.label))
	})
	return r
}

// RedactText is Redact for a whole text.
func RedactText(text string, secrets home.Secrets) string {
	var out strings.Builder
	r := Redact(&out, secrets)
	_, _ = io.WriteString(r, text) // a Builder cannot fail
	_ = r.Close()
	return out.String()
}

// forms are the ways that a value shows in output: as it is, and escaped for JSON once or twice
// (a tool's JSON inside an event). A value of several lines is also sought line by line.
func forms(value string) (all []string) {
	for _, part := range append(strings.Split(value, "\n"), value) {
		if part = strings.TrimSpace(part); len(part) < minSecret {
			continue
		}
		plain, html := escape(part, false), escape(part, true)
		all = append(all, plain, html, escape(plain, false), escape(html, false))
		if !strings.Contains(part, "\n") {
			all = append(all, part)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func escape(text string, html bool) string {
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(html)
	_ = enc.Encode(text) // every string can be encoded
	return quoted.String()[1 : quoted.Len()-len("\"\n")]
}

type needle struct {
	text  []byte
	label string
}

type redactor struct {
	to        io.Writer
	needles   []needle
	starts    [256]bool
	held, out []byte
}

func (r *redactor) Write(p []byte) (int, error) {
	r.held = append(r.held, p...)
	if err := r.pass(false); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *redactor) Close() error { return r.pass(true) }

func (r *redactor) pass(final bool) error {
	rest, out := r.held, r.out[:0]
	for len(rest) > 0 {
		n := r.match(rest, final)
		if n == nil {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		if len(n.text) > len(rest) {
			break
		}
		out, rest = append(out, n.label...), rest[len(n.text):]
	}
	r.held, r.out = append(r.held[:0], rest...), out
	if len(out) == 0 {
		return nil
	}
	_, err := r.to.Write(out)
	return err
}

// match finds the longest secret that text starts with or, if more may come, could start with.
func (r *redactor) match(text []byte, final bool) *needle {
	if !r.starts[text[0]] {
		return nil
	}
	for i, n := range r.needles {
		if bytes.HasPrefix(text, n.text) || !final && bytes.HasPrefix(n.text, text) {
			return &r.needles[i]
		}
	}
	return nil
}
