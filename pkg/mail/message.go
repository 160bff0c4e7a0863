package mail

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "github.com/emersion/go-message/charset" // people's mail programs do not all write UTF-8
	rfc "github.com/emersion/go-message/mail"
	"github.com/google/uuid"

	"nightcrew/pkg/world"
)

const (
	domain         = "nightcrew.invalid"
	chainHeader    = "X-Crew-Chain"
	projectHeader  = "X-Crew-Project"
	questionHeader = "X-Crew-Question"
	urgentHeader   = "Importance"
)

// A Message is a piece of mail. From and To are bare names within the crew, else addresses.
type Message struct {
	// Key names the message in its Maildir.
	Key     string    `json:"key"`
	Date    time.Time `json:"date"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	Subject string    `json:"subject"`
	Body    string    `json:"body"`
	Project string    `json:"project,omitempty"`
	// Question is the id of the question that it puts. Urgent marks an incident.
	Question int64 `json:"question,omitempty"`
	Urgent   bool  `json:"urgent,omitempty"`
	// Arrived is when its file was written, by the crew's clock.
	Arrived time.Time `json:"-"`
	// ID and InReplyTo let mail programs show threads.
	ID        string `json:"-"`
	InReplyTo string `json:"-"`
	// Depth counts the agents between the owner's last word and this message.
	Depth int `json:"-"`
	// Root is the task with which that chain began.
	Root int64 `json:"-"`
	// Files are attached by Compose. Load only names them, in the body.
	Files []File `json:"-"`
}

// A File is an attachment. Type is its media type, if that is known.
type File struct {
	Name, Type string
	Data       []byte
}

// Compose returns the message in RFC 5322 form, and its key: its own, or a new one that sorts by time.
func (m Message) Compose() (key string, raw []byte, err error) {
	now := world.Now()
	key = cmp.Or(m.Key, fmt.Sprintf("%d.N%09dR%s.nightcrew", now.Unix(), now.Nanosecond(), uuid.NewString()[:8]))
	var h rfc.Header
	h.SetDate(now)
	h.SetAddressList("From", []*rfc.Address{{Address: m.From + "@" + domain}})
	h.SetAddressList("To", []*rfc.Address{{Address: m.To + "@" + domain}})
	setSubject(&h, oneLine(m.Subject))
	h.SetMessageID(key + "@" + domain)
	if m.InReplyTo != "" {
		h.SetMsgIDList("In-Reply-To", []string{m.InReplyTo})
	}
	if m.Depth > 0 {
		h.Set(chainHeader, fmt.Sprint(m.Depth, m.Root))
	}
	if m.Project != "" {
		h.SetText(projectHeader, m.Project)
	}
	if m.Question > 0 {
		h.Set(questionHeader, strconv.FormatInt(m.Question, 10))
	}
	if m.Urgent {
		h.Set(urgentHeader, "high")
	}
	var out bytes.Buffer
	if err := write(&out, h, strings.TrimRight(m.Body, "\n")+"\n", m.Files); err != nil {
		return "", nil, fmt.Errorf("compose mail: %w", err)
	}
	return key, bytes.ReplaceAll(out.Bytes(), []byte("\r\n"), []byte("\n")), nil // Maildir files have Unix line ends
}

func write(out io.Writer, h rfc.Header, body string, files []File) error {
	fill := func(part io.WriteCloser, err error) func([]byte) error {
		return func(data []byte) error {
			if err != nil {
				return err
			}
			_, err = part.Write(data)
			return errors.Join(err, part.Close())
		}
	}
	utf8 := map[string]string{"charset": "utf-8"}
	if len(files) == 0 {
		h.SetContentType("text/plain", utf8)
		return fill(rfc.CreateSingleInlineWriter(out, h))([]byte(body))
	}
	parts, err := rfc.CreateWriter(out, h)
	if err != nil {
		return err
	}
	var inline rfc.InlineHeader
	inline.SetContentType("text/plain", utf8)
	err = fill(parts.CreateSingleInline(inline))([]byte(body))
	for _, f := range files {
		var attachment rfc.AttachmentHeader
		kind, _, _ := mime.ParseMediaType(f.Type) // a sender's word, which may be anything
		attachment.SetContentType(cmp.Or(kind, "application/octet-stream"), nil)
		attachment.SetFilename(f.Name)
		err = cmp.Or(err, fill(parts.CreateAttachment(attachment))(f.Data))
	}
	return errors.Join(err, parts.Close())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// setSubject also encodes a subject that looks encoded, which the library would leave for readers to decode.
func setSubject(h *rfc.Header, subject string) {
	if h.SetSubject(subject); strings.Contains(subject, "=?") {
		var words []string
		for part := range slices.Chunk([]rune(subject), 11) { // a word may have 75 characters
			words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(part)))+"?=")
		}
		h.Set("Subject", strings.Join(words, " "))
	}
}
