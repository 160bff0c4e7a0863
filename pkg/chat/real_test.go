//go:build real

package chat_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/chattest"
	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/mail"
	"nightcrew/pkg/standin"
)

// useClient gives the rig the shipped roles, played by the real client against a script.
func (r *rig) useClient(script func(standin.Request) standin.Reply) {
	must(r.t, os.RemoveAll(r.Home.Path("agents")))
	r.Do("crew", "init")
	lines := append(r.api.Settings(), "[claude]", fmt.Sprintf("bin = %q", crewtest.Claude(r.t)), "[claude.env]")
	for name, value := range standin.Start(r.t, script).Env() {
		lines = append(lines, fmt.Sprintf("%s = %q", name, value))
	}
	r.Configure(lines...)
	r.Write(r.Home.SecretsFile(), chattest.Secrets+"ANTHROPIC_API_KEY=made-up-model-key\n")
}

func TestAVoiceNoteBecomesATaskWhoseResultIsReadAloud(t *testing.T) {
	r := newRig(t)
	r.useClient(func(q standin.Request) standin.Reply {
		isChief := strings.Contains(q.System, "chief of staff")
		switch {
		case !isChief && !strings.Contains(q.Brief, "The owner answers: Short"):
			return standin.Steps(q, standin.Bash(`crew-board ask "How long?" --option Long --option Short`))
		case !isChief:
			return standin.Steps(q, standin.Bash("echo bees >post.md && crew-board done --summary drafted --attach post.md"))
		case strings.Contains(q.Brief, "Subject: done:"):
			_, path, _ := strings.Cut(q.Brief, "it attached ")
			return standin.Say("The draft is ready: " + strings.Fields(path)[0])
		case strings.Contains(q.Brief, "write about bees"):
			return standin.Steps(q, standin.Bash(`crew-board add "Write about bees" --role content`), standin.Say("Content has it."))
		}
		return standin.Say("Pardon?")
	})
	r.Do("crew", "hire", "content")
	r.start()
	r.api.SayAloud("write about bees")
	r.sees("Content has it.")
	r.api.Say(r.sees("How long?").Buttons[1])
	r.sees("The draft is ready")
	r.expect("the draft", r.getsFile("post.md"), "bees\n")
	r.gets("the result as voice", func(m chattest.Sent) bool {
		return m.Method == "sendVoice" && strings.HasPrefix(string(m.Data), "OggSThe draft is ready")
	})
	r.expectNoSecret()
}

func TestCodeSaysThatTheLoginIsLost(t *testing.T) {
	r := newRig(t)
	r.useClient(func(standin.Request) standin.Reply { return standin.Say("Hello.") })
	r.Write(r.Home.SecretsFile(), chattest.Secrets)
	r.start()
	r.api.Say("hello")
	r.has(r.sees("the chief cannot answer now").Text, "log")
}

func TestAHundredKillsLoseAndRepeatNothing(t *testing.T) {
	r := newRig(t)
	r.Do("crew", "pause")
	var want []string
	var midway int
	for range 100 {
		for range 10 {
			want = append(want, fmt.Sprint("message ", len(want)))
			r.api.Say(want[len(want)-1])
		}
		r.start()
		// The kill comes as soon as a random one of the ten is stored.
		for target, began := len(want)-rand.IntN(10), time.Now(); time.Since(began) < time.Minute; {
			if stored, _ := mail.Box(r.Home.Mailbox("chief")).All(); len(stored) >= target {
				break
			}
		}
		r.end(syscall.SIGKILL)
		if r.api.Unconfirmed() > 0 {
			midway++
		}
	}
	r.start()
	r.confirmed()
	t.Logf("%d kills left stored messages unconfirmed", midway)
	r.expect("most kills came midway", midway > 50, true)
	r.expect("each is stored once, in order", slices.Equal(r.bodies(), want), true)
}
