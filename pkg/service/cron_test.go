package service_test

import (
	"os/exec"
	"strings"
	"testing"

	"nightcrew/pkg/service"
)

func TestCrontabLinesRun(t *testing.T) {
	h := newHome(t)
	in := plan(t, h, service.Systemd)
	in.Programs = folder(t, awkward)
	write(t, in.Programs+"/dispatch", "#!/bin/sh\nprintf '%s\\n' \"$CREW_HOME $* ${CREW_LAUNCHER-none}\"")
	lines := in.Crontab()
	fire := func(line, schedule string) {
		t.Helper()
		command, ok := strings.CutPrefix(line, schedule)
		if !ok || strings.Count(command, "%") != strings.Count(command, `\%`) {
			t.Fatalf("want %q and no bare %% in %s", schedule, line)
		}
		cmd := exec.Command("/bin/sh", "-c", strings.ReplaceAll(command, `\%`, "%"))
		cmd.Env = []string{}
		must(t, cmd.Run())
	}
	fire(lines[0], "*/5 * * * * ")
	fire(lines[1], "* * * * * ") // nothing is asked for yet
	must(t, h.Wake())
	fire(lines[1], "* * * * * ")
	if got, want := read(h.Path("dispatch.log")), strings.Repeat(string(h)+" --timer none\n", 2); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
