//go:build real

package runner_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
	"nightcrew/pkg/proc"
	"nightcrew/pkg/runner"
	"nightcrew/pkg/standin"
)

// A rig is the real client with a throw-away home and a made-up key, facing a stand-in.
// The checkout lies two folders below that home.
type rig struct {
	runner.Request
	t    *testing.T
	api  *standin.Server
	home string
}

func newRig(t *testing.T, script func(standin.Request) standin.Reply) *rig {
	r := &rig{t: t, home: t.TempDir(), api: standin.Start(t, script), Request: request(t)}
	r.Claude = home.Claude{Bin: crewtest.Claude(t), Env: r.api.Env()}
	r.Secrets = home.Secrets{"ANTHROPIC_API_KEY": "made-up-key"}
	r.Dir, r.ConfigDir = filepath.Join(r.home, "work", "1"), filepath.Join(r.home, "crew")
	writeFiles(t, r.Dir, map[string]string{"README": "A project.\n"})
	return r
}

func steps(replies ...standin.Reply) func(standin.Request) standin.Reply {
	return func(r standin.Request) standin.Reply { return standin.Steps(r, replies...) }
}

func (r *rig) run() runner.Result { return r.runUntil(r.t.Context()) }

func (r *rig) runUntil(ctx context.Context) runner.Result {
	r.t.Helper()
	client := runner.New(r.Request)
	call, err := client.Call()
	if err != nil {
		r.t.Fatal(err)
	}
	var transcript, stderr bytes.Buffer
	exit, err := proc.Run(ctx, proc.Command{
		Argv: call.Argv, Dir: r.Dir, Stdin: bytes.NewReader(call.Stdin),
		Env:    append([]string{"HOME=" + r.home, "TMPDIR=" + r.Temp, "PATH=" + r.home + "/bin:" + os.Getenv("PATH")}, call.Env...),
		Stdout: io.MultiWriter(client, &transcript), Stderr: &stderr, Timeout: 2 * time.Minute, Mark: rand.Text(),
	})
	if err != nil {
		r.t.Fatal(err)
	}
	var readable strings.Builder
	if err := runner.Render(&readable, &transcript); err != nil {
		r.t.Fatal(err)
	}
	r.t.Logf("the client %s\n%s%s", exit, &readable, &stderr)
	return client.Result(exit, stderr.String())
}

// succeed runs the client, and returns the last request that it made.
func (r *rig) succeed() (runner.Result, standin.Request) {
	r.t.Helper()
	result := r.run()
	if result.Failure != "" {
		r.t.Fatalf("%s: %s", result.Failure, result.Cause)
	}
	all := r.api.Requests()
	return result, all[len(all)-1]
}

func (r *rig) program(name, script string) {
	writeFiles(r.t, r.home, map[string]string{"bin/" + name: "#!/bin/sh\n" + script})
}
