package watch

import (
	"context"
	"fmt"
	"os"
	"time"

	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
)

// Actor is the watchdog's name in mail and in the ledger.
const Actor = "watchdog"

func (d Dog) reportDown(w home.Watch, problem, trouble error) error {
	body := fmt.Sprintf("The check says: %v.\nYou are told because %v.\n\n"+
		"`crew watchdog --check %s` shows how it is now, and restarts print to %s.\n"+
		"The watchdog goes on checking, and will write once more when it is healthy.",
		problem, trouble, w.Name, logFile(d.Home, w))
	if err := d.mail(w.Name+" is down", body); err != nil {
		return err
	}
	d.record("watch.down", fmt.Sprintf("%s: %v; %v", w.Name, problem, trouble))
	return nil
}

func (d Dog) mail(subject, body string) error {
	if err := d.Mail(subject, body); err != nil {
		return fmt.Errorf("tell the owner: %w; the next pass tries again", err)
	}
	return nil
}

func (d Dog) notify() {
	if err := d.Notify(); err != nil {
		d.Warn(err)
	}
}

// record adds an event to the ledger, if the board allows.
func (d Dog) record(kind, text string) {
	if _, err := d.output(home.Program("crew-ledger"), "add", "--actor", Actor, "--", kind, text); err != nil {
		d.Warn(fmt.Errorf("record %s: crew-ledger: %w", kind, err))
	}
}

// output runs a short command in the home.
func (d Dog) output(argv ...string) ([]byte, error) {
	return proc.Output(context.Background(), proc.Command{
		Argv: argv, Dir: string(d.Home), Env: append(os.Environ(), d.Home.Environ()...), Timeout: 30 * time.Second,
	})
}
