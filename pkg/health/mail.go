package health

import (
	"errors"
	"os"

	"nightcrew/pkg/home"
	"nightcrew/pkg/mail"
)

// keepRead is how many read messages stay in a mailbox when the rest are archived.
const keepRead = 500

// checkMail finds mail that cannot be delivered, and mail that nobody is left to read.
func (p *pass) checkMail() error {
	for _, posting := range p.backlog.Mail {
		p.found(finding("mail."+posting.Box, "see that it is a folder that you can write to; the mail is kept on the board until then",
			"mail has not reached %s", p.Home.Mailbox(posting.Box)))
	}
	var failed error
	boxes, _ := os.ReadDir(p.Home.Path("mail")) // no folder, no mail
	for _, entry := range boxes {
		name, box := entry.Name(), mail.Box(p.Home.Mailbox(entry.Name()))
		if !entry.IsDir() || !home.ValidName(name) || p.Home.Recipient(name) == name {
			continue
		}
		unread, err := box.Unread()
		failed = errors.Join(failed, err)
		if len(unread) > 0 {
			p.found(finding("mail."+name, "put the role back, or read the mail and remove the folder",
				"%s has %d unread messages, and no role to read them", box, len(unread)))
		}
	}
	return failed
}

func (p *pass) archiveMail() (err error) {
	for _, name := range append(p.Home.RoleNames(), home.Owner) {
		if !p.memory.Checks["mail"].has("mail." + name) { // one incident is enough for a broken mailbox
			err = errors.Join(err, mail.Box(p.Home.Mailbox(name)).Archive(keepRead))
		}
	}
	return err
}
