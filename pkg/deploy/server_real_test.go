//go:build real

package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestAFailedHealthCheckRollsBack(t *testing.T) {
	t.Parallel()
	c := crewtest.New(t)
	live := filepath.Join(c.Out, "live")
	var asked, failed atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		page, _ := os.ReadFile(live)
		if asked.Add(1) == 1 { // it is still starting
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if strings.Contains(string(page), "broken") {
			failed.Add(1)
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	c.Init()
	c.Project("true", "", fmt.Sprintf(`deploy = "cp src/start %[1]s"
		health = "curl -fsS --noproxy '*' %[2]s"
		health_timeout = "5s"
		rollback = "git show $CREW_PREVIOUS:src/start >%[1]s"
		deploy_writable = [%[3]q]`, live, server.URL, c.Out))
	deploy := func() string {
		c.Do("crew", "deploy", "start")
		return c.Do("crew", "run")
	}
	if summary := deploy(); !strings.Contains(summary, "is deployed.") || asked.Load() != 2 {
		t.Fatalf("after %d checks: %s", asked.Load(), summary)
	}
	good := c.Git("rev-parse", "HEAD")
	c.Write(filepath.Join(c.Repo, "src", "start"), "broken\n")
	c.Git("commit", "-am", "break")
	if summary := deploy(); !strings.Contains(summary, "was rolled back: the health check") || failed.Load() == 0 {
		t.Fatalf("after %d failed checks: %s", failed.Load(), summary)
	}
	if page, _ := os.ReadFile(live); string(page) != "start\n" {
		t.Errorf("the server has %q", page)
	}
	if list := c.Do("crew", "deploy", "list"); !strings.Contains(list, `"live":"`+good) {
		t.Errorf("%s is not live: %s", good, list)
	}
	if mail := c.Do("crew-mail", "read", "owner"); !strings.Contains(mail, "error: 500") {
		t.Errorf("the owner was not shown why:\n%s", mail)
	}
}
