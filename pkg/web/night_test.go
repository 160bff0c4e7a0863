package web_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts crew-web, and returns the address that it prints.
func serve(t *testing.T, c *crewtest.Crew, flags ...string) string {
	cmd := c.Command("crew-web", append(flags, "--port", "0")...)
	out, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = os.Stderr
	check(t, cmd.Start())
	t.Cleanup(func() {
		check(t, cmd.Process.Signal(os.Interrupt))
		check(t, cmd.Wait())
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(address)
}

// markup is what an agent might write to get a page to do something.
const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`

// smallNight has the real programs land task 1 by the runs 1 to 4, and block task 2 in run 5 with
// its work unlanded. Every text that an agent can write holds markup.
func smallNight(t *testing.T) *crewtest.Crew {
	c := crewtest.New(t)
	c.Init(`report.at = "never"`)
	c.Write(filepath.Join(c.Out, "markup"), markup+"\n")
	c.Role("builder", `m=$(cat $OUT/markup); echo "said $m"; echo "wrote $m" >src/$CREW_TASK
		if [ $CREW_TASK = 1 ]; then crew-board done --summary "$m"; else crew-board block --reason "$m"; fi`, `owns = ["src/**"]`)
	c.Role("judge", `crew-board approve --score 8`)
	c.Project("printf 'tested '; cat "+filepath.Join(c.Out, "markup"), "judge")
	c.Do("crew-board", "add", markup, "--role", "builder", "--body", markup)
	c.Do("crew-board", "add", markup, "--role", "builder", "--after", "1")
	c.Do("crew", "run", "--no-wait")
	return c
}
