// Package github reads CI and works on pull requests, through `gh api` alone.
//
// gh runs outside the sandbox, with a clean environment that holds its token. What is sent goes
// on its stdin, never into an argument. What comes back was written by others, so it is bounded
// and redacted. It needs gh 2.23 or later.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/service"
	"nightcrew/pkg/world"
)

const (
	timeout = 2 * time.Minute
	// maxAnswer bounds all the pages of one answer together.
	maxAnswer = 32 << 20
	// needsLogin is gh's exit status when it has no token.
	needsLogin = 4
)

// A Client speaks for one repository.
type Client struct {
	Project home.GitHub
	Secrets home.Secrets
}

// path is an endpoint of the repository.
func (c Client) path(format string, a ...any) string {
	_, repo := c.Project.Hosted()
	return "repos/" + repo + "/" + fmt.Sprintf(format, a...)
}

func (c Client) environ() []string {
	host, _ := c.Project.Hosted()
	env := slices.Concat(service.Captured(),
		world.Inherit("GH_CONFIG_DIR", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"), // for gh's own login
		[]string{"GH_HOST=" + host, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "NO_COLOR=1"})
	if token := c.Secrets[home.GitHubToken]; token != "" {
		env = append(env, "GH_TOKEN="+token, "GH_ENTERPRISE_TOKEN="+token)
	}
	return env
}

// api runs `gh api`. An error that only the owner can mend is a fault.Config.
func (c Client) api(ctx context.Context, stdin []byte, stdout io.Writer, path string, flags ...string) error {
	if err := world.Outbound("ask GitHub about " + c.Project.Slug); err != nil {
		return fault.Config("%w", err)
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return fault.Config("gh is not on PATH; install the GitHub CLI, 2.23 or later")
	}
	stderr := proc.NewTail(64 << 10)
	exit, err := proc.Run(ctx, proc.Command{
		Argv: slices.Concat([]string{"gh", "api", path}, flags),
		Dir:  "/", Env: c.environ(), Timeout: timeout, Stdin: bytes.NewReader(stdin), Stdout: stdout, Stderr: stderr,
	})
	said, _, _ := strings.Cut(runner.RedactText(stderr.String(), c.Secrets), "\n")
	path, _, _ = strings.Cut(path, "?")
	switch {
	case errors.Is(err, proc.ErrFull):
		return fmt.Errorf("gh api %s: the answer is over 32 MiB", path)
	case err != nil:
		return fmt.Errorf("gh api %s: %w", path, err)
	case exit.Code == needsLogin || strings.Contains(said, "(HTTP 401)"):
		return fault.Config("gh has no valid login for %s; run `gh auth login`, or set %s in secrets.env", c.Project.Slug, home.GitHubToken)
	case !exit.OK():
		return fmt.Errorf("gh api %s: %.300s", path, cmp.Or(strings.TrimPrefix(said, "gh: "), exit.String()))
	}
	return nil
}

// answered reports that GitHub refused a request with one of these statuses.
func answered(err error, statuses ...int) bool {
	return err != nil && slices.ContainsFunc(statuses, func(s int) bool { return strings.Contains(err.Error(), fmt.Sprint("HTTP ", s)) })
}

// call makes one request, with body as JSON unless that is nil.
func call[T any](ctx context.Context, c Client, method, path string, body any) (answer T, err error) {
	flags, stdin := []string{"--method", method}, []byte(nil)
	if body != nil {
		flags = append(flags, "--input", "-")
		if stdin, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	out := proc.Head{Limit: maxAnswer}
	if err := c.api(ctx, stdin, &out, path, flags...); err != nil {
		return answer, err
	}
	if err := json.Unmarshal(out.Data, &answer); err != nil {
		return answer, fmt.Errorf("read the answer to %s: %w", path, err)
	}
	return answer, nil
}

// pages gets every page of a list. With --jq, each version of gh writes them one after another.
func pages[T any](ctx context.Context, c Client, path, query string) (all []T, err error) {
	out := proc.Head{Limit: maxAnswer}
	if err := c.api(ctx, nil, &out, path+"?per_page=100"+query, "--paginate", "--jq", "."); err != nil {
		return nil, err
	}
	for in := json.NewDecoder(bytes.NewReader(out.Data)); len(all) == 0 || in.More(); {
		var page T
		if err := in.Decode(&page); err != nil {
			return nil, fmt.Errorf("read the answer to %s: %w", path, err)
		}
		all = append(all, page)
	}
	return all, nil
}
