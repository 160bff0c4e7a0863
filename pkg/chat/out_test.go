package chat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"nightcrew/pkg/chattest"
)

func TestATapUnblocksItsOwnTaskOnce(t *testing.T) {
	r := newRig(t)
	r.Role("asker", `if grep 'The owner answers' >"$OUT/$CREW_TASK"; then crew-board done; else crew-board ask "Which for $CREW_TASK?" --option Red --option Blue; fi`)
	r.start()
	for _, id := range []string{"1", "2"} {
		r.Do("crew-board", "add", "paint", "--role", "asker")
		r.Do("crew", "run", "--no-wait")
		r.sees("Which for " + id)
	}
	buttons := r.sees("Which for 2").Buttons
	r.expect("the keyboard", buttons, []string{"Answer 2: Red", "Answer 2: Blue", "Answer 1: Red", "Answer 1: Blue"})
	r.drained()

	// The tap waits for hours, and then its acknowledgement is refused.
	r.end(syscall.SIGKILL)
	r.api.Say(buttons[3])
	r.api.Say(buttons[2])
	r.Advance(20 * time.Hour)
	r.api.Break("sendMessage", chattest.Fault{Status: 400, Text: "Bad Request: query is too old", Times: 1})
	r.start()
	r.expect("the keyboard then", r.sees("Question 1 was closed before: Blue").Buttons, buttons[:2])
	r.Await("the task's end", func() bool { return len(r.Events("task.done")) == 1 })
	r.has(read(filepath.Join(r.Out, "1")), "answers: Blue")
	r.expect("answers, and the other task", fmt.Sprint(len(r.Events("question.answered")), " ", r.Task(2).Status), "1 blocked")

	r.api.Post(chattest.Owner, object{"text": "Green", "reply_to_message": object{"from": object{"id": 7001}, "text": r.sees("Which for 2").Text}})
	r.expect("the last keyboard", r.sees("Question 2 is answered: Green").Buttons, []string{})
}

func TestAProposalIsWholeInTheChat(t *testing.T) {
	r := newRig(t, "long = 100")
	r.Role("seo", "true")
	pattern := strings.Repeat("deep/", 200) + "**"
	r.Do("crew-propose", "grant", "seo", "--owns", pattern)
	r.start()
	r.api.Say(r.sees(pattern).Buttons[0])
	r.sees("Question 1 is answered: Approve")
	role, err := r.Home.Role("seo")
	must(t, err)
	r.expect("what it owns", role.Owns, []string{pattern})
}

func TestAScriptAsksAndGetsTheAnswer(t *testing.T) {
	r := newRig(t)
	r.start()
	ask := r.Command("crew-chat", "ask", "Deploy?", "--option", "Yes", "--option", "No", "--project", "shop")
	var out strings.Builder
	ask.Stdout = &out
	must(t, ask.Start())
	r.api.Say(r.sees("Question 1 [shop] script\nDeploy?").Buttons[1])
	must(t, ask.Wait())
	r.expect("the answer", out.String(), "No\n")
}

func TestLongTextArrivesWholeAndInOrderThroughOutages(t *testing.T) {
	r := newRig(t)
	text := strings.Repeat("```go\n*_<b>[漢字](x)!\n```\n", 200) + strings.Repeat("😀", 5200)
	r.Feed(text, "crew-chat", "say", "-", "--project", "app")
	r.Do("crew-chat", "say", "the next")
	r.api.Break("sendMessage", chattest.Fault{Status: 429, RetryAfter: 600, Times: 1})
	r.start()
	r.Await("the limit", func() bool { _, out := r.try("status"); return strings.Contains(out, "429") })
	r.api.Break("sendMessage", chattest.Fault{Status: 502, Times: 2})
	r.Advance(5 * time.Minute)
	r.api.Say("/help")
	r.confirmed()
	r.expect("calls before the limit ends", r.api.Calls("sendMessage"), 1)
	r.Advance(5 * time.Minute)
	r.hurry("the next", func() bool { return strings.HasSuffix(r.chat(), "the next\n") })
	var got string
	for _, m := range r.api.Sent() {
		if head, piece, _ := strings.Cut(m.Text, "\n"); strings.HasPrefix(head, "[app] script (") {
			got += piece
		}
	}
	r.expect("the text is whole", got == text, true)
}

func TestARestartRepeatsNoPartThatWasSent(t *testing.T) {
	r := newRig(t)
	r.Write(filepath.Join(r.Out, "my log.txt"), "lines")
	r.api.Break("sendDocument", chattest.Fault{Status: 503})
	r.start()
	r.Do("crew-chat", "say", "see this", "--attach", filepath.Join(r.Out, "my log.txt"))
	r.Await("the outage", func() bool { return r.api.Calls("sendDocument") > 0 })
	r.end(syscall.SIGKILL)
	r.api.Mend("sendDocument")
	r.start()
	r.expect("the file", r.getsFile("my_log.txt"), "lines")
	r.expect("texts", r.api.Calls("sendMessage"), 1)

	r.api.Break("sendMessage", chattest.Fault{Status: 400, Text: "Bad Request: no", Times: 1})
	r.Do("crew-chat", "say", "refused")
	r.Do("crew-chat", "say", "behind it")
	r.sees("Telegram refused a message from script")
	r.sees("behind it")
	r.has(r.Do("crew-mail", "read"), "refused")
}

func TestLongContentBecomesAPageOrAFile(t *testing.T) {
	r := newRig(t)
	text := "# Report\n\n" + strings.Repeat("- ![x](http://example.invalid)\n", 150) + "```\n" + strings.Repeat("😀", 9000) + "\n```"
	r.Feed(text, "crew-chat", "say", "-")
	r.start()
	r.expect("the file is whole", r.getsFile("message.md") == text+"\n", true)

	r.Configure(r.api.Settings(r.api.Notion())...)
	r.api.Break("pages", chattest.Fault{Status: 429, RetryAfter: 1, Times: 1})
	r.Feed(text, "crew-chat", "say", "-")
	r.sees("https://notion.example/1")
	page := r.api.Pages()[0]
	r.has(page, "heading_1: Report\n", "code: 😀")
	r.expect("bullets and emoji", []int{strings.Count(page, "bulleted_list_item: ![x]"), strings.Count(page, "😀")}, []int{150, 9000})

	r.api.Break("pages", chattest.Fault{Status: 503, Text: "down"})
	r.Feed(text, "crew-chat", "say", "-")
	r.sees("It has no page: write to Notion: 503 down")
	r.drained()
	r.expect("files, and tries at a page", []int{r.api.Calls("sendDocument"), r.api.Calls("pages")}, []int{2, 3})
}

func TestOnlyFilesBelowAttachedAreSent(t *testing.T) {
	r := newRig(t)
	r.Role("maker", `echo drawn >'the chart.svg'; crew-board done --attach 'the chart.svg' --summary "See $CREW_HOME/crew.toml, $CREW_HOME/attached/../crew.toml, attached/link and attached/up/crew.toml."`)
	must(t, os.MkdirAll(r.Home.Path("attached"), 0o700))
	must(t, os.Symlink(r.Home.SettingsFile(), r.Home.Path("attached", "link")))
	must(t, os.Symlink("..", r.Home.Path("attached", "up")))
	r.Role("chief", `grep -E 'See |Evidence' || crew-board add draw --role maker`)
	r.start()
	r.api.Say("a chart, please")
	r.has(r.sees("it attached").Text, "attached/link")
	r.expect("the file", r.getsFile("the chart.svg"), "drawn\n")
	r.drained()
	r.expect("files sent", r.api.Calls("sendDocument"), 1)
}

func TestQuietHoursHoldAllButIncidentsAndAnswers(t *testing.T) {
	now := time.Now().UTC()
	r := newRig(t, fmt.Sprintf(`quiet = "%s-%s"`, now.Add(-20*time.Hour).Format("15:04"), now.Add(time.Hour).Format("15:04")))
	r.Do("crew-chat", "say", "can wait")
	r.Do("crew-board", "ask", "Later?", "--option", "Yes")
	r.Do("crew-chat", "say", "on fire", "--urgent")
	r.start()
	r.sees("on fire")
	r.api.Say("I am up")
	r.sees("Noted.")
	r.api.Say("Answer 9: Yes")
	r.expect("buttons before their question", r.sees("no question 9").Buttons, []string{})
	r.expect("sent in the night", len(r.api.Sent()), 3)
	r.Advance(2 * time.Hour)
	r.sees("Later?")
	r.expect("the first of the morning", r.api.Sent()[3].Text, "[crew] script\ncan wait")
}

func TestTheSameQuestionInTwoProjectsIsTwoQuestions(t *testing.T) {
	r := newRig(t)
	for _, project := range []string{"shop", "blog", "shop"} {
		_ = r.Command("crew-chat", "ask", "Deploy?", "--project", project, "--timeout", "1ms").Run() // nobody answers
	}
	r.expect("questions", strings.Count(r.Do("crew-board", "questions"), `"id"`), 2)
}

func TestAScriptIsHeardOnceAndWithoutSecrets(t *testing.T) {
	r := newRig(t)
	r.Write(filepath.Join(r.Out, "log"), "GET /bot"+chattest.Token)
	r.Do("crew-chat", "say", "disk   91%\tfull")
	r.Do("crew-chat", "say", "the log", "--attach", filepath.Join(r.Out, "log"))
	_ = r.Command("crew-chat", "ask", "Use "+chattest.Token+"?", "--option", chattest.SpeechKey, "--timeout", "1ms").Run() // nobody answers
	r.start()
	r.expect("the text", r.sees("disk").Text, "[crew] script\ndisk   91%\tfull")
	r.expect("the file", r.getsFile("log"), "GET /bot[TELEGRAM_BOT_TOKEN]")
	r.expect("the button", r.sees("Use ").Buttons, []string{"Answer 1: [SPEECH_KEY]"})
	r.expect("events", len(r.Events("chat.said")), 2)
	r.Do("crew", "tell", "my token is "+chattest.Token)
	r.expectNoSecret()
}

func TestAnOldFailureToSendIsForgotten(t *testing.T) {
	r := newRig(t)
	r.Write(r.Home.ChatFile("state.json"), `{"Mute": "502 Bad Gateway"}`)
	r.start()
	r.Await("health", r.healthy)
}
