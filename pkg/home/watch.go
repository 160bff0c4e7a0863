package home

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// presetTelegram watches the poller of Claude Code's Telegram channel plugin.
const presetTelegram = "telegram"

// A Watch is one process that the watchdog minds. Each key that is set is one more thing to check.
type Watch struct {
	Name    string `toml:"-"`
	PIDFile string `toml:"pid_file"`
	// Cwd is the folder that the process must run from.
	Cwd string `toml:"cwd"`
	// AncestorPIDFile or Conversation, the id of a `claude --bg` conversation, names the owner
	// that the process must descend from. A conversation alone is only kept awake.
	AncestorPIDFile string `toml:"ancestor_pid_file"`
	Conversation    string `toml:"conversation"`
	Preset          string `toml:"preset"`
	// HeartbeatFile must have been modified within StaleAfter, which defaults to 5m.
	HeartbeatFile string   `toml:"heartbeat_file"`
	StaleAfter    Duration `toml:"stale_after"`
	// With neither Restart nor Conversation, trouble is only reported.
	Restart []string `toml:"restart"`
	// Cooldown is the least time between restarts, and defaults to 10m.
	Cooldown *Duration `toml:"cooldown"`
}

// Watches lists the [watch] tables in order, with their defaults filled in and their paths absolute.
// A home with a chat has one for the bridge, unless the owner has written their own.
func (h Home) Watches(s Settings) (watches []Watch) {
	if _, own := s.Watch[ChatProgram]; !own && h.HasChat() {
		all := map[string]Watch{ChatProgram: {HeartbeatFile: h.ChatHeartbeatFile()}}
		maps.Copy(all, s.Watch)
		s.Watch = all
	}
	for _, name := range slices.Sorted(maps.Keys(s.Watch)) {
		w := s.Watch[name]
		w.Name = name
		if w.Preset == presetTelegram { // the plugin's folder changes with each version, so Cwd has no default
			client := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), "~/.claude")
			w.PIDFile = cmp.Or(w.PIDFile, client+"/channels/telegram/bot.pid")
		}
		for _, path := range []*string{&w.PIDFile, &w.Cwd, &w.AncestorPIDFile, &w.HeartbeatFile} {
			*path = h.Resolve(*path)
		}
		w.StaleAfter.Duration = cmp.Or(w.StaleAfter.Duration, 5*time.Minute)
		w.Cooldown = cmp.Or(w.Cooldown, &Duration{10 * time.Minute})
		watches = append(watches, w)
	}
	return watches
}

func (w Watch) problem(name string) string {
	hasProcess := w.PIDFile != "" || w.Preset != ""
	switch {
	case !ValidName(name):
		return "needs another name: letters, digits, - and _"
	case w.Preset != "" && w.Preset != presetTelegram:
		return `has an unknown preset; the only one is "telegram"`
	case w.Preset != "" && w.Conversation == "":
		return "has a preset but no conversation; add the sessionId that `claude agents --json` shows"
	case !hasProcess && w.Conversation == "" && w.HeartbeatFile == "":
		return "has nothing to check; add a pid_file, a heartbeat_file or a conversation"
	case !hasProcess && (w.Cwd != "" || w.AncestorPIDFile != ""):
		return "has a cwd or an ancestor_pid_file, but no process for it; add a pid_file"
	case w.StaleAfter.Duration != 0 && w.HeartbeatFile == "":
		return "has stale_after but no heartbeat_file; add one"
	case len(w.Restart) > 0 && w.Restart[0] == "":
		return `has a restart with no program; write it as in restart = ["./restart-chief"]`
	case w.Conversation != "" && !isUUID(w.Conversation):
		return "needs the conversation's whole id, the sessionId that `claude agents --json` shows"
	case w.Conversation != "" && (w.AncestorPIDFile != "" || len(w.Restart) > 0):
		return "has a conversation, which is both the owner and what is restarted; remove ancestor_pid_file and restart"
	}
	return ""
}

func isUUID(text string) bool {
	return len(text) == 36 && text[0] != '-' && strings.Count(text, "-") == 4 && strings.Trim(text, "0123456789abcdef-") == ""
}
