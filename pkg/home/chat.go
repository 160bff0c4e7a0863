package home

import (
	"cmp"
	"os"
	"strings"
	"time"
)

// ChatProgram is the Telegram bridge, and the name of its watch.
const ChatProgram = "crew-chat"

// ChatToken is the name in secrets.env of the bot's token.
const ChatToken = "TELEGRAM_BOT_TOKEN"

// Chat is the [chat] table. It holds no secret, only the names of some.
type Chat struct {
	// URL is that of the Bot API, for a server of one's own.
	URL string `toml:"url"`
	// Quiet is a span of local time, such as "23:00-07:00", in which only incidents are sent.
	Quiet string `toml:"quiet"`
	// Voice says when the chief is also heard: "auto", after a voice note; "always"; or "never".
	Voice string `toml:"voice"`
	// Long is the number of characters above which a message becomes a page or a file.
	Long   int    `toml:"long"`
	Listen Speech `toml:"listen"`
	Speak  Speech `toml:"speak"`
	Notion Notion `toml:"notion"`
}

// Speech is one direction of voice: a model behind an endpoint, or a local command.
type Speech struct {
	Command []string `toml:"command"`
	URL     string   `toml:"url"`
	Model   string   `toml:"model"`
	// Key is a name from secrets.env.
	Key   string `toml:"key"`
	Voice string `toml:"voice"`
	// APIVersion makes the endpoint Azure OpenAI's, and Model the name of a deployment.
	APIVersion string `toml:"api_version"`
}

// On reports that the table is filled in.
func (s Speech) On() bool { return s.Model != "" || len(s.Command) > 0 }

// Notion says where long messages go.
type Notion struct {
	// Page is the id of their parent.
	Page string `toml:"page"`
	URL  string `toml:"url"`
}

// ChatFile is one of the bridge's own files.
func (h Home) ChatFile(name string) string { return h.Path("chat", name) }

// ChatOwnerFile holds the Telegram id of the owner, once `crew-chat setup` has paired them.
func (h Home) ChatOwnerFile() string { return h.ChatFile("owner") }

// ChatHeartbeatFile is touched whenever the bridge has heard from Telegram.
func (h Home) ChatHeartbeatFile() string { return h.ChatFile("heartbeat") }

// HasChat reports that an owner is paired.
func (h Home) HasChat() bool {
	_, err := os.Stat(h.ChatOwnerFile())
	return err == nil
}

// IsQuiet reports that now lies in the quiet hours.
func (c Chat) IsQuiet(now time.Time) bool {
	from, until, ok := c.quietHours()
	at := now.Local().Format(clockForm)
	if from > until {
		return ok && (at >= from || at < until)
	}
	return ok && at >= from && at < until
}

const clockForm = "15:04"

func (c Chat) quietHours() (from, until string, ok bool) {
	from, until, _ = strings.Cut(strings.ReplaceAll(c.Quiet, " ", ""), "-")
	start, bad := time.Parse(clockForm, from)
	end, worse := time.Parse(clockForm, until)
	return start.Format(clockForm), end.Format(clockForm), bad == nil && worse == nil && !start.Equal(end)
}

func (c Chat) problem() string {
	for _, url := range []string{c.URL, c.Listen.URL, c.Speak.URL, c.Notion.URL} {
		if url != "" && !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
			return "a url under [chat] must start with https:// or http://"
		}
	}
	switch _, _, ok := c.quietHours(); {
	case c.Quiet != "" && !ok:
		return `chat.quiet must be two different times of day, such as "23:00-07:00"`
	case c.Voice != "" && c.Voice != "auto" && c.Voice != "always" && c.Voice != "never":
		return `chat.voice must be "auto", "always" or "never"`
	case c.Voice == "always" && !c.Speak.On():
		return `chat.voice is "always", but nothing can speak; add [chat.speak]`
	case c.Long < 0:
		return "chat.long must be a number of characters"
	case c.Notion.Page != "" && (len(strings.ReplaceAll(c.Notion.Page, "-", "")) != 32 || strings.Trim(c.Notion.Page, "0123456789abcdef-") != ""):
		return "chat.notion.page must be a page's id, the 32 letters and digits at the end of its link"
	}
	return cmp.Or(c.Listen.problem("listen"), c.Speak.problem("speak"))
}

func (s Speech) problem(name string) string {
	switch remote := s.URL+s.Model+s.Key+s.Voice+s.APIVersion != ""; {
	case remote && (s.Model == "" || len(s.Command) > 0), len(s.Command) > 0 && s.Command[0] == "":
		return "[chat." + name + "] needs either a model, or a command alone"
	case s.APIVersion != "" && s.URL == "":
		return "[chat." + name + "] has an api_version, so it needs the url of the Azure resource"
	}
	return ""
}
