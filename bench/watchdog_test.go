//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"nightcrew/pkg/crewtest"
)

// watchdog checks a poller that is its chief's grandchild, as a plugin's is. All three processes
// end when their input closes.
func (b *bench) watchdog(t *testing.T) {
	c := newCrew(t)
	chief := c.Command("sh", "-c", `exec 3<&0; { cat <&3 >/dev/null & echo $!; wait; } & wait`)
	lifeline, err := chief.StdinPipe()
	check(t, err)
	said, err := chief.StdoutPipe()
	check(t, err)
	check(t, chief.Start())
	defer end(chief)
	defer lifeline.Close()
	var poller int
	_, err = fmt.Fscan(said, &poller)
	check(t, err)

	c.Write(c.Home.Path("bot.pid"), fmt.Sprintln(poller))
	c.Write(c.Home.Path("chief.pid"), fmt.Sprintln(chief.Process.Pid))
	c.Write(c.Home.SettingsFile(), fmt.Sprintf("[watch.poller]\npid_file = 'bot.pid'\ncwd = %q\nancestor_pid_file = 'chief.pid'\n", c.Dir))
	dog := newProbe(nothing, "watchdog")
	script := newProbe(nothing, "bash", filepath.Join(crewtest.Root(), "bench", "testdata", "watchdog.sh"),
		c.Home.Path("bot.pid"), c.Dir, c.Home.Path("chief.pid"))
	b.race(t, c, dog, script)
	b.addRatio("watchdog, healthy: CPU", dog.cpu.median(), "shell script", script.cpu.median(), 1.0/6)
	b.addSize("  peak RSS", dog.peak, 5*mb)
}
