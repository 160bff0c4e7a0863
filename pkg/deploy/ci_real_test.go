//go:build real

package deploy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/githubtest"
	"nightcrew/pkg/home"
)

// This needs gh. The commit is the owner's own, and not the tip. The first look finds its check still running.
func TestADeployWaitsForCI(t *testing.T) {
	for conclusion, want := range map[string]string{"success": "is deployed", "failure": "was not deployed: its CI is not green"} {
		t.Run(conclusion, func(t *testing.T) {
			t.Parallel()
			hub, c := githubtest.New(t), crewtest.New(t)
			c.Env = append(c.Env, hub.Env...)
			c.Init()
			c.Write(c.Home.SecretsFile(), home.GitHubToken+"="+githubtest.Token+"\n")
			c.Project("true", "", `push = "origin"`, fmt.Sprintf("github = %q", hub.Slug), `checks = ["test"]`, `ci_timeout = "5h"`, `deploy = "true"`)
			c.Git("remote", "add", "origin", hub.Remote)
			commit := c.Git("rev-parse", "HEAD")
			c.Git("commit", "-q", "--allow-empty", "-m", "later")
			c.Git("push", "-q", "origin", "main")
			hub.SetChecks(commit, githubtest.Check{Name: "test"})
			c.Do("crew", "deploy", "start", commit)
			var summary strings.Builder
			shift := c.Command("crew", "run")
			if shift.Stdout = &summary; shift.Start() != nil {
				t.Fatal("crew run did not start")
			}
			c.Await("a look at CI", func() bool { return hub.Asked("head_sha="+commit) > 0 })
			if list := c.Do("crew", "deploy", "list"); !strings.Contains(list, "it waits for CI") {
				t.Errorf("the release is %s", list)
			}
			hub.SetChecks(commit, githubtest.Check{Name: "test", Conclusion: conclusion})
			c.Await("the result", func() bool {
				c.Advance(time.Second)
				return len(c.Events("ci.passed"))+len(c.Events("ci.failed")) > 0
			})
			if err := shift.Wait(); err != nil || !strings.Contains(summary.String(), want) {
				t.Errorf("%v:\n%s", err, &summary)
			}
			if tasks := c.Events("task.added"); len(tasks) > 0 {
				t.Errorf("an earlier commit's result filed %+v", tasks)
			}
		})
	}
}
