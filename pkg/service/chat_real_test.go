//go:build real

package service_test

import (
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/chattest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

func TestTheChatBridgeIsKeptRunning(t *testing.T) {
	besideSystemd(t, func() {
		h, api := newHome(t), chattest.Start(t)
		t.Setenv(home.HomeVar, string(h))
		t.Setenv(world.ClockVar, h.Path("clock"))
		write(t, h.SettingsFile(), strings.Join(api.Settings(), "\n"))
		write(t, h.SecretsFile(), chattest.Secrets)
		write(t, h.ChatOwnerFile(), "42")
		in := plan(t, h, service.Systemd)
		in.Programs = os.Getenv(builtVar)
		must(t, in.Install())
		expectFiring(t, h)
		systemctl(t, "stop", service.Prefix(h)+"*.timer") // the test makes every pass

		unit := service.Prefix(h) + "crew-chat.service"
		answers := func(when string) {
			before := len(api.Sent())
			api.Say("/help")
			await(t, "the bridge answers "+when, func() bool { return len(api.Sent()) > before && api.Unconfirmed() == 0 })
		}
		answers("once installed")
		systemctl(t, "kill", "--signal=KILL", unit)
		answers("after a crash")

		await(t, "the heartbeat", healthy)
		systemctl(t, "kill", "--signal=STOP", unit)
		write(t, h.Path("clock"), "6m")
		for range 2 {
			systemctl(t, "start", service.Prefix(h)+"watchdog.service")
		}
		answers("after it hung")
		await(t, "the heartbeat", healthy)

		_, err := service.Uninstall(h)
		must(t, err)
		expectNothingLeft(t, h)
	}, "crew-chat", "dispatch", "watchdog", "watchdog-act", "crew-ledger")
}
