package chat_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/chattest"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/mail"
)

func TestScripts(t *testing.T) { crewtest.Scripts(t, "testdata/script") }

// A rig is a paired home, the stand-ins, and the bridge once it is started.
type rig struct {
	*crewtest.Crew
	t      *testing.T
	api    *chattest.Server
	bridge *exec.Cmd
}

// newRig has a chief who keeps each brief in $OUT/briefs. lines are keys of [chat].
func newRig(t *testing.T, lines ...string) *rig {
	t.Parallel()
	r := &rig{api: chattest.Start(t), Crew: crewtest.New(t), t: t}
	r.Init(r.api.Settings(lines...)...)
	r.Role("chief", `cat >>"$OUT/briefs"; echo Noted.`)
	chattest.Pair(r.Crew)
	t.Cleanup(func() {
		r.end(syscall.SIGTERM)
		if t.Failed() {
			t.Logf("sent: %.3000q\nlog: %s", r.chat(), read(r.log()))
		}
	})
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) expect(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func (r *rig) has(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func read(path string) string {
	text, _ := os.ReadFile(path) // not there yet
	return string(text)
}

func (r *rig) log() string { return r.Home.Path("crew-chat.log") }

func (r *rig) start() {
	log, err := os.OpenFile(r.log(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(r.t, err)
	defer log.Close()
	r.bridge = r.Command("crew-chat", "run")
	r.bridge.Stderr = log
	must(r.t, r.bridge.Start())
}

func (r *rig) end(signal os.Signal) {
	if r.bridge != nil {
		must(r.t, r.bridge.Process.Signal(signal))
		_ = r.bridge.Wait() // the signal is how it ends
		r.bridge = nil
	}
}

// try runs a verb of crew-chat that may fail, and returns its status and all its output.
func (r *rig) try(verb string) (int, string) {
	cmd := r.Command("crew-chat", verb)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func (r *rig) healthy() bool {
	code, _ := r.try("status")
	return code == 0
}

// chat is the text of all that the bot has sent.
func (r *rig) chat() (text string) {
	for _, m := range r.api.Sent() {
		text += m.Text + "\n"
	}
	return text
}

// sees waits for a message with this text, and returns it.
func (r *rig) sees(text string) chattest.Sent {
	return r.gets(text, func(m chattest.Sent) bool { return strings.Contains(m.Text, text) })
}

func (r *rig) gets(what string, is func(chattest.Sent) bool) chattest.Sent {
	r.Await(what, func() bool { return slices.ContainsFunc(r.api.Sent(), is) })
	all := r.api.Sent()
	return all[slices.IndexFunc(all, is)]
}

func (r *rig) getsFile(name string) string {
	return string(r.gets(name, func(m chattest.Sent) bool { return m.Name == name }).Data)
}

// hurry is Await with the clock running fast, for what backs off.
func (r *rig) hurry(what string, holds func() bool) {
	r.Await(what, func() bool {
		r.Advance(time.Second)
		return holds()
	})
}

func (r *rig) confirmed() {
	r.Await("every update confirmed", func() bool { return r.api.Unconfirmed() == 0 })
}

// drained waits until the owner's mail has all gone out.
func (r *rig) drained() {
	r.Await("the owner's mail sent", func() bool {
		unsent, err := mail.Box(r.Home.Mailbox("owner")).Unflagged()
		return err == nil && len(unsent) == 0
	})
}

// stored is all of the chief's mail.
func (r *rig) stored() []mail.Message {
	entries, err := mail.Box(r.Home.Mailbox("chief")).All()
	must(r.t, err)
	messages, err := mail.Load(entries)
	must(r.t, err)
	return messages
}

func (r *rig) bodies() (all []string) {
	for _, m := range r.stored() {
		all = append(all, m.Body)
	}
	return all
}

// deaf takes the chief away, so that its mail stays as it was stored.
func (r *rig) deaf() { must(r.t, os.RemoveAll(r.Home.Path("agents", "chief"))) }

func (r *rig) expectNoSecret() {
	must(r.t, filepath.WalkDir(string(r.Home), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && path != r.Home.SecretsFile() && bytes.Contains([]byte(read(path)+r.chat()), []byte("made-up-")) {
			r.t.Errorf("a secret is in %s, or in the chat", path)
		}
		return nil
	}))
}
