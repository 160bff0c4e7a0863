package home_test

import (
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

func TestWatchesAndLimitsAreChecked(t *testing.T) {
	const id = `conversation = "ffba7e51-3ff0-40d3-bed4-dac09595a252"`
	for settings, want := range map[string]string{
		`limits = {memory = "4G", cpu = "200%"}`:                          "",
		`limits = {memory = "25%"}`:                                       "",
		`limits = {memory = "4096"}`:                                      "limits.memory",
		`limits = {memory = "4GB"}`:                                       "limits.memory",
		`limits = {memory = "0G"}`:                                        "limits.memory",
		`limits = {memory = "150%"}`:                                      "limits.memory",
		`limits = {cpu = "2"}`:                                            "limits.cpu",
		`watch.a = {heartbeat_file = "h"}`:                                "",
		`watch.a = {` + id + `}`:                                          "",
		`watch."../a" = {pid_file = "p"}`:                                 "another name",
		`watch.a = {restart = ["x"]}`:                                     "nothing to check",
		`watch.a = {preset = "slack"}`:                                    "unknown preset",
		`watch.a = {preset = "telegram"}`:                                 "no conversation",
		`watch.a = {heartbeat_file = "h", cwd = "/"}`:                     "no process for it",
		`watch.a = {pid_file = "p", stale_after = "1m"}`:                  "no heartbeat_file",
		`watch.a = {pid_file = "p", restart = [""]}`:                      "no program",
		`watch.a = {restart = ["x"], ` + id + `}`:                         "remove ancestor_pid_file and restart",
		`watch.a = {conversation = "--bg --resume ffba7e51-3ff0-40d3-b"}`: "whole id",
	} {
		h := home.Home(t.TempDir())
		if err := os.WriteFile(h.SettingsFile(), []byte(settings), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := h.Load()
		if want == "" && err != nil || want != "" && (fault.Code(err) != fault.ExitConfig || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
