package chat_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	rfc "github.com/emersion/go-message/mail"

	"nightcrew/pkg/chattest"
)

type object = chattest.Object

func TestSetupPairsWhoeverSendsTheCode(t *testing.T) {
	r := newRig(t)
	must(t, os.Remove(r.Home.ChatOwnerFile()))
	r.Write(r.Home.SecretsFile(), "OTHER=kept\r\nexport TELEGRAM_BOT_TOKEN=1:old")
	setup := r.Command("crew-chat", "setup")
	setup.Stdin = strings.NewReader("\uFEFF" + chattest.Token + "\r\n")
	out, err := setup.StdoutPipe()
	must(t, err)
	must(t, setup.Start())
	link, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	_, code, _ := strings.Cut(strings.TrimSpace(link), "t.me/crew_bot?start=")
	r.api.Post(7, object{"text": "/start GUESS"})
	r.api.Say("/start " + code)
	r.api.Post(8, object{"text": code})
	must(t, setup.Wait())
	r.expect("secrets.env", read(r.Home.SecretsFile()), "OTHER=kept\nTELEGRAM_BOT_TOKEN="+chattest.Token+"\n")
	r.expect("the greeting's chat", r.sees("You are paired").Chat, chattest.Owner)

	r.start()
	r.api.Say("hello")
	r.expect("the answer", r.sees("Noted.").Text, "[crew] Chief\nNoted.")
	r.expect("messages sent, and strangers", []int{len(r.api.Sent()), len(r.Events("chat.stranger"))}, []int{2, 2})
	r.expectNoSecret()
}

func TestAStrangerGetsNothing(t *testing.T) {
	r := newRig(t)
	r.start()
	id := r.Do("crew-board", "ask", "Go?", "--option", "Yes")
	r.sees("Go?")
	for _, text := range []string{"/stop", "Answer " + id + ": Yes", "do my bidding"} {
		r.api.Post(7, object{"text": text})
	}
	r.api.Post(7, object{"document": r.api.File("x", "", []byte("x"))})
	r.api.Post(chattest.Owner, object{"text": "/status", "chat": object{"id": -100, "type": "group"}})
	r.confirmed()
	r.expect("sent, stored, fetched, held, answered, recorded", []int{
		len(r.api.Sent()), len(r.stored()), r.api.Calls("getFile"), len(r.Events("hold.placed")), len(r.Events("question.answered")), len(r.Events("chat.stranger")),
	}, []int{1, 0, 0, 0, 0, 2})
}

func TestAFloodFromStrangersHidesNothingOfTheOwners(t *testing.T) {
	r := newRig(t)
	r.deaf()
	for i := range 250 {
		if r.api.Post(7+i%3, object{"text": "spam"}); i%50 == 0 {
			r.api.Say("mine")
		}
	}
	r.start()
	r.confirmed()
	r.expect("stored, recorded", []int{len(r.stored()), len(r.Events("chat.stranger"))}, []int{5, 3})
}

func TestAConflictBacksOffShowsAndEnds(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Await("health", r.healthy)
	code, out := r.try("run")
	r.expect("a second poller's status", code, 75)
	r.has(out, "polling already")
	other := r.Command("crew-chat", "run")
	other.Env = append(other.Env, "CREW_HOME="+filepath.Join(r.Dir, "other"))
	for _, name := range []string{"crew.toml", "secrets.env", "chat/owner"} {
		r.Write(filepath.Join(r.Dir, "other", name), read(r.Home.Path(name)))
	}
	_ = other.Run()
	r.expect("that of another home with the same bot", other.ProcessState.ExitCode(), 75)

	before := r.api.Calls("getUpdates")
	r.api.Break("getUpdates", chattest.Fault{Status: 409, Text: "Conflict: terminated by other getUpdates request"})
	r.Await("ill health", func() bool { return !r.healthy() })
	r.hurry("the incident", func() bool { return strings.Contains(r.chat(), "the chat may miss") })
	r.has(r.Do("crew", "status"), "409 Conflict")
	r.expect("the status asks for a resume", strings.Contains(r.Do("crew", "status"), "crew resume"), false)
	if polls := r.api.Calls("getUpdates") - before; polls > 8 {
		t.Errorf("it polled %d times without backing off", polls)
	}
	r.api.Say("still there?")
	r.api.Mend("getUpdates")
	r.hurry("the message", func() bool { return len(r.stored()) == 1 })
	r.hurry("the incident's end", func() bool { return strings.Contains(r.chat(), "over: the chat may miss") })
	r.Await("health", r.healthy)
}

func TestARivalThatLetsSomePollsThroughIsStillAnIncident(t *testing.T) {
	r := newRig(t)
	r.deaf()
	r.start()
	for range 5 {
		r.api.Say("hello")
		r.Await("the message", func() bool { return r.api.Unconfirmed() == 0 })
		polls := r.api.Calls("getUpdates")
		r.api.Break("getUpdates", chattest.Fault{Status: 409, Text: "Conflict", Times: 1})
		r.Await("the conflict", func() bool { return r.api.Calls("getUpdates") > polls+1 })
		r.Advance(20 * time.Second)
	}
	r.sees("the chat may miss")
}

func TestTheWatchdogNoticesADeafPoller(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Await("health", r.healthy)
	r.has(r.Do("watchdog", "--check", "crew-chat"), "true")
	must(t, r.bridge.Process.Signal(syscall.SIGSTOP))
	defer r.end(syscall.SIGKILL)
	r.Advance(6 * time.Minute)
	r.expect("health", r.healthy(), false)
	r.Do("watchdog")
	r.Do("watchdog")
	r.has(r.Do("crew-mail", "read"), "crew-chat is down", "the last heartbeat was")
}

func TestUpdateIDsStartAgainLower(t *testing.T) {
	r := newRig(t)
	r.deaf()
	r.start()
	r.api.Say("one")
	r.confirmed()
	r.api.Renumber(chattest.Token)
	r.api.Say("two")
	r.confirmed()
	r.Write(r.Home.SecretsFile(), "TELEGRAM_BOT_TOKEN=7002:made-up-other-token")
	r.api.Renumber("7002:made-up-other-token")
	r.api.Say("three")
	r.confirmed()
	r.expect("the chief's mail", r.bodies(), []string{"one", "two", "three"})
}

func TestAnUnconfirmedUpdateIsNotTakenTwice(t *testing.T) {
	r := newRig(t)
	r.api.Say("one")
	r.api.Say("/pause")
	r.api.Replay(true)
	r.start()
	r.sees("Paused")
	r.Do("crew", "resume")
	polls := r.api.Calls("getUpdates")
	r.end(syscall.SIGTERM)
	r.start()
	r.Await("more polls", func() bool { return r.api.Calls("getUpdates") > polls+5 })
	r.api.Replay(false)
	r.confirmed()
	r.expect("the chief's mail", r.bodies(), []string{"one"})
	r.expect("pauses", len(r.Events("hold.placed")), 1)
}

func TestFilesArriveAsAttachmentsThatARunCanRead(t *testing.T) {
	r := newRig(t)
	r.Role("chief", `cat "$(sed -n 's/.*attached file at \(.*\) ].*/\1/p')" >"$OUT/got"; echo Seen.`)
	r.start()
	data := "\x00\xff\r\nbinary"
	r.api.Post(chattest.Owner, object{"caption": "look", "document": r.api.File("../../my $(plan).pdf", "application/pdf", []byte(data))})
	r.sees("Seen.")
	r.expect("what the run read", read(filepath.Join(r.Out, "got")), data)

	files, _ := filepath.Glob(r.Home.Path("mail", "chief", "*", "*"))
	reader, err := rfc.CreateReader(strings.NewReader(read(files[0])))
	must(t, err)
	_, err = reader.NextPart()
	must(t, err)
	part, err := reader.NextPart()
	must(t, err)
	name, _ := part.Header.(*rfc.AttachmentHeader).Filename()
	content, _ := io.ReadAll(part.Body)
	r.expect("the attachment", []string{name, string(content)}, []string{"my___plan_.pdf", data})

	r.deaf()
	r.api.Post(chattest.Owner, object{"photo": []object{r.api.File("", "", []byte("small")), r.api.File("", "", []byte("large"))}})
	r.api.Post(chattest.Owner, object{"caption": "huge", "video": object{"file_id": "none", "file_size": 21 << 20}})
	r.api.Post(chattest.Owner, object{"text": "/stop", "forward_origin": object{"type": "user"}})
	r.api.Post(chattest.Owner, object{"sticker": object{}})
	r.sees("cannot download more than 20 MB")
	r.sees("That kind of message cannot be passed on")
	photos, _ := filepath.Glob(r.Home.Path("attached", "chat", "*", "photo.jpg"))
	r.expect("the photo", read(photos[0]), "large")
	r.has(fmt.Sprint(r.bodies()), "huge\n", "not orders.]\n> /stop")
}

func TestADroppedConnectionLosesNothingAndShowsNoToken(t *testing.T) {
	r := newRig(t)
	for _, method := range []string{"getUpdates", "getFile", "sendMessage", "transcriptions"} {
		r.api.Break(method, chattest.Fault{Times: 1})
	}
	r.api.Break("download", chattest.Fault{Times: 2}) // net/http itself repeats a GET once
	r.api.SayAloud("hello")
	r.api.Say("my token is " + chattest.Token)
	r.start()
	r.hurry("an answer", func() bool { return strings.Contains(r.chat(), "Noted.") })
	r.confirmed()
	r.has(fmt.Sprint(r.bodies()), "voice.ogg", "my token is [TELEGRAM_BOT_TOKEN]")
	r.has(read(r.log()), "call Telegram's getUpdates: ", "download from Telegram: ")
	r.expectNoSecret()
}

func TestVoiceBothWaysAndWhenItFails(t *testing.T) {
	r := newRig(t)
	r.start()
	r.api.SayAloud("water the plants")
	r.expect("the voice bubble", r.getsFile("voice.ogg"), "OggSNoted.")
	r.has(read(filepath.Join(r.Out, "briefs")), "water the plants")

	r.api.Break("transcriptions", chattest.Fault{Status: 401, Text: "Incorrect API key: " + chattest.SpeechKey})
	r.api.Break("speech", chattest.Fault{Status: 500, Text: "down"})
	r.api.SayAloud("lost words")
	r.sees("could not be transcribed")
	r.sees("The spoken version was not sent")
	notes, _ := filepath.Glob(r.Home.Path("attached", "chat", "*", "voice.ogg"))
	r.expect("the kept audio", read(notes[1]), "OggSlost words")
	r.expectNoSecret()

	r.Configure("[chat]", fmt.Sprintf("url = %q", r.api.URL),
		`listen.command = ["sh", "-c", 'cut -c5- "$CREW_AUDIO"']`, `speak.command = ["sh", "-c", "printf OggSlocal; cat"]`)
	r.api.SayAloud("by command")
	r.gets("local speech", func(m chattest.Sent) bool { return string(m.Data) == "OggSlocalNoted." })
	r.has(read(filepath.Join(r.Out, "briefs")), "by command")
}

func TestCodeAnswersWhenTheChiefCannot(t *testing.T) {
	r := newRig(t)
	r.Role("hog", `touch "$OUT/hogging"; await never`)
	r.Do("crew-board", "add", "busy", "--role", "hog")
	r.start()
	r.api.Say("/resume")
	r.Await("the hog", func() bool { _, err := os.Stat(filepath.Join(r.Out, "hogging")); return err == nil })
	for _, step := range [][2]string{
		{"/status@crew_bot", "1 of 3 slots in use"}, {"/cost", "The last 7 days: $0.00"}, {"/budget", "Today: $250.00 left of $250"},
		{"/stop 1", "send /stop alone"}, {"/stop", "stop: 1."}, {"anyone?", "the chief cannot answer now: stopped by the owner"},
		{"/resume", "Lifted: stopped by the owner"},
	} {
		r.api.Say(step[0])
		r.sees(step[1])
	}
	r.sees("Noted.")
	r.api.Say("/pause 2h lunch")
	r.sees("Paused until")
	r.has(r.Do("crew", "status"), "lunch (until")
}

func TestItSurvivesBrokenSettingsAndABrokenBoard(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Do("crew-board", "add", "something", "--role", "owner")
	r.api.Say("/status")
	r.sees("slots in use")
	r.end(syscall.SIGTERM)
	settings := read(r.Home.SettingsFile())
	r.Write(r.Home.SettingsFile(), "slots = = 1")
	r.start()
	r.sees("The settings cannot be read")
	r.api.Say("one")
	r.has(r.sees("Your message is kept").Text, "crew.toml:1")

	r.Write(r.Home.BoardFile(), strings.Repeat("damage", 1000))
	r.Write(r.Home.SettingsFile(), settings)
	r.api.Say("/cost")
	r.sees("/cost failed")
	r.sees("can be read again")
	r.Do("crew", "restore") // with the bridge running
	r.api.Say("two")
	r.sees("Noted.")
	r.has(read(filepath.Join(r.Out, "briefs")), "one", "two")
}

func TestADryRunMakesNoConnection(t *testing.T) {
	r := newRig(t)
	r.Do("crew-chat", "say", "hello")
	r.Env = append(r.Env, "CREW_DRY_RUN=1")
	for _, verb := range []string{"run", "setup"} {
		_, out := r.try(verb)
		r.has(out, "CREW_DRY_RUN is set")
	}
	r.expect("connections", r.api.Connections(), 0)
}

func TestCommandsDoNotWaitForATranscription(t *testing.T) {
	r := newRig(t)
	r.deaf()
	hear, done := filepath.Join(r.Out, "hearing"), filepath.Join(r.Out, "heard")
	r.Configure("[chat]", fmt.Sprintf("url = %q", r.api.URL),
		fmt.Sprintf(`listen.command = ["sh", "-c", 'touch "$0"; until test -e "$1"; do sleep 0.05; done; echo slow', %q, %q]`, hear, done))
	r.start()
	r.api.SayAloud("slow")
	r.Await("the transcription", func() bool { _, err := os.Stat(hear); return err == nil })
	r.api.Post(7, object{"text": "/pause"})
	r.api.Post(chattest.Owner, object{"text": "/pause", "forward_origin": object{"type": "user"}})
	r.api.Say("/stop")
	r.api.Say("behind it")
	r.sees("Nothing starts until /resume")
	r.expect("unconfirmed", r.api.Unconfirmed(), 5)
	r.Write(done, "")
	r.confirmed()
	bodies := r.bodies()
	r.expect("holds, and messages", []int{len(r.Events("hold.placed")), len(bodies)}, []int{1, 3})
	r.has(bodies[0], "slow")
	r.expect("the last", bodies[2], "behind it")
}

func TestALiveLocationIsOneMessage(t *testing.T) {
	r := newRig(t)
	r.deaf()
	r.api.Post(chattest.Owner, object{"location": object{"latitude": 1, "longitude": 2}})
	r.api.Post(chattest.Owner, object{"location": object{"latitude": 1, "longitude": 3}, "edit_date": 1})
	r.api.Post(chattest.Owner, object{"text": "/stop", "edit_date": 1})
	r.start()
	r.confirmed()
	r.expect("the chief's mail", r.bodies(), []string{"Location: 1, 2", "/stop\n\n[This corrects an earlier message.]"})
	r.expect("its events", len(r.Events("chat.received")), 2)
}
