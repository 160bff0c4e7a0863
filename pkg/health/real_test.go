//go:build real

package health_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/standin"
)

func TestSlowScripts(t *testing.T) { crewtest.Scripts(t, "testdata/real") }

func withClient(t *testing.T, script func(standin.Request) standin.Reply) *crewtest.Crew {
	api := standin.Start(t, script)
	c := crewtest.New(t)
	c.Do("crew", "init")
	c.Configure("attempts = 1", "[claude]", fmt.Sprintf("bin = %q", crewtest.Claude(t)),
		fmt.Sprintf(`env = {ANTHROPIC_BASE_URL = %q, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1"}`, api.URL))
	c.Write(c.Home.SecretsFile(), "ANTHROPIC_API_KEY=made-up-key\n")
	return c
}

func TestDoctorWithTheClient(t *testing.T) {
	c := withClient(t, func(standin.Request) standin.Reply {
		t.Error("the doctor called a model")
		return standin.Say("Hello.")
	})
	if report := c.Do("crew", "doctor", "--json"); strings.Contains(report, `"key":"client`) {
		t.Errorf("the pinned client is found wanting: %s", report)
	}
}

// The role's tools must allow what its charter has it do.
func TestGuardianRole(t *testing.T) {
	c := withClient(t, func(r standin.Request) standin.Reply {
		if !strings.Contains(r.Body, "broke on xxxxxx") {
			return standin.Say("I was shown no evidence.")
		}
		return standin.Steps(r,
			standin.Bash("crew-ledger tail --since 6h --role worker --type run.ended"),
			standin.Bash("crew-mail send owner --subject \"The cause\" <<'EOF'\nMemory.\nEOF\ncrew-board done --summary Memory."))
	})
	if err := os.RemoveAll(c.Home.Path("agents", "oracle")); err != nil { // the same failures would wake it too
		t.Fatal(err)
	}
	c.Role("worker", `echo "broke on $(printf "%${CREW_TASK}s" | tr ' ' x)" >&2; exit 1`)
	c.Feed(strings.Repeat(`{"title": "job", "role": "worker"}`+"\n", 6), "crew-board", "import")
	c.Do("crew", "run", "--no-wait")
	c.Do("guardian")
	c.Do("crew", "run", "--no-wait")
	if mail := c.Do("crew-mail", "read", "owner", "--json"); c.Task(7).Summary != "Memory." || !strings.Contains(mail, `"from":"guardian"`) {
		t.Errorf("the task is %+v, and the mail:\n%s", c.Task(7), mail)
	}
}
