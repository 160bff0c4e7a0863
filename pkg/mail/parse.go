package mail

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // people's mail programs do not all write UTF-8
	rfc "github.com/emersion/go-message/mail"

	"nightcrew/pkg/home"
)

// parse reads what it can. A file that is no message is kept as a message that says so, because
// one bad file must neither hide the others nor go unnoticed.
func parse(r io.Reader, file string) Message {
	reader, err := rfc.CreateReader(r)
	if reader == nil {
		return unreadable(file, err)
	}
	h := reader.Header
	m := Message{From: name(h, "From"), To: name(h, "To"), Body: text(reader, file)}
	subject, _ := h.Subject() // each of these falls back to the raw or the zero value
	m.Subject = oneLine(subject)
	m.Date, _ = h.Date()
	m.ID, _ = h.MessageID()
	_, _ = fmt.Sscan(h.Get(chainHeader), &m.Depth, &m.Root)
	m.Question, _ = strconv.ParseInt(h.Get(questionHeader), 10, 64)
	m.Project, m.Urgent = h.Get(projectHeader), h.Get(urgentHeader) == "high"
	return m
}

func unreadable(file string, err error) Message {
	return Message{From: "unknown", Subject: "unreadable message", Body: fmt.Sprintf("%s cannot be read as mail: %v", file, err)}
}

func name(h rfc.Header, field string) string {
	if list, err := h.AddressList(field); err == nil && len(list) > 0 {
		return strings.TrimSuffix(list[0].Address, "@"+domain)
	}
	return cmp.Or(h.Get(field), "unknown")
}

// text is the plain parts of a message, or else its HTML, followed by the names of its attachments.
func text(reader *rfc.Reader, file string) string {
	var plain, html, attached string
	for len(plain)+len(html) < home.MaxText {
		part, err := reader.NextPart()
		if err != nil && !message.IsUnknownCharset(err) {
			if !errors.Is(err, io.EOF) {
				attached += fmt.Sprintf("\n[the rest of %s is damaged: %v]", file, err)
			}
			break
		}
		switch h := part.Header.(type) {
		case *rfc.AttachmentHeader:
			filename, _ := h.Filename()
			if filename != "" || h.Get("Content-Type") != "" {
				attached += fmt.Sprintf("\n[attached in %s: %s]", file, filename)
				continue
			}
		case *rfc.InlineHeader:
			if kind, _, _ := h.ContentType(); kind == "text/html" {
				html += content(part, file)
				continue
			} else if !strings.HasPrefix(kind, "text/") {
				continue
			}
		}
		plain += content(part, file)
	}
	return strings.TrimRight(cmp.Or(plain, html), "\n") + attached
}

func content(part *rfc.Part, file string) string {
	body, err := home.ReadText(io.LimitReader(part.Body, home.MaxText-4)) // a cut character grows
	if n, _ := part.Body.Read(make([]byte, 1)); n > 0 || err != nil {
		body += fmt.Sprintf("\n[cut short; the whole is in %s]", file)
	}
	return body
}
