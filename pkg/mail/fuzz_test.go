package mail

import (
	"bytes"
	"strings"
	"testing"
)

// A subject and a body come back as they were, and set no header.
func FuzzRoundTrip(f *testing.F) {
	f.Add("é\nImportance: high", "From x\n.\n=3D \n\nX-Crew-Question: 1")
	f.Add("=?utf-8?q?a=0Ab?= is how é looks", "")
	f.Fuzz(func(t *testing.T, subject, body string) {
		subject = strings.Join(strings.Fields(strings.ToValidUTF8(subject, "")), " ")
		body = strings.TrimSpace(strings.NewReplacer("\r", "", "\uFEFF", "").Replace(strings.ToValidUTF8(body, "")))
		_, raw, err := Message{From: "a", To: "b", Subject: subject, Body: body}.Compose()
		m := parse(bytes.NewReader(raw), "file")
		if err != nil || m.From != "a" || m.To != "b" || m.Subject != subject || m.Body != body || m.Urgent || m.Question != 0 {
			t.Fatalf("%q became %+v, %v", raw, m, err)
		}
	})
}

// Any file is a message from someone, and no larger than its text calls for.
func FuzzParse(f *testing.F) {
	f.Add("From: =?iso-8859-1?q?=E9?= <a@b>\nX-Crew-Chain: 1 2\nContent-Type: multipart/mixed; boundary=x\n\n--x\nContent-Type: text/html\n\n<p>\n--x\n" +
		"Content-Disposition: attachment; filename=a\nContent-Transfer-Encoding: base64\n\nYQ==\n--x--\n")
	f.Add("no mail")
	f.Add("Subject: =?utf-8?q?a=0Ab?=\n\n")
	f.Fuzz(func(t *testing.T, raw string) {
		if m := parse(strings.NewReader(raw), "file"); m.From == "" || strings.Contains(m.Subject, "\n") || len(m.Body) > 200+12*len(raw) {
			t.Fatalf("got %+v", m)
		}
	})
}
