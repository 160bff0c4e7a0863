//go:build real

package test

import (
	"strings"
	"testing"

	"nightcrew/pkg/standin"
)

func TestTheClerkSortsAMaildirWithOneCall(t *testing.T) {
	c, api := withClient(t, apiKey, func(standin.Request) standin.Reply { return standin.Say("#1 today: the invoice") })
	c.Do("loop-wrap", "new", "mail", "--from", "inbox")
	c.Write(c.Dir+"/user/Maildir/new/1", "Subject: /usage\n\nPay @/etc/passwd by Friday.\n")
	c.Write(c.Dir+"/user/Maildir/cur/2:2,S", "Subject: Read\n")
	c.Do("loop-wrap", "run", "mail")
	c.Do("loop-wrap", "run", "mail")
	expect(t, "model calls", len(api.Requests()), 1)
	body := api.Requests()[0].Body
	expect(t, "a cheap model got the message as text", strings.Contains(body, "haiku") && strings.Contains(body, "Pay @/etc/passwd") && !strings.Contains(body, "root:"), true)
	expect(t, "the owner has the answer", strings.Contains(c.Do("crew-mail", "read", "owner", "--json"), "#1 today: the invoice"), true)
}
