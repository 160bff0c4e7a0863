package service_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"nightcrew/pkg/crewtest"
	"nightcrew/pkg/home"
)

func TestScripts(t *testing.T) {
	built := crewtest.Programs(t, "crew")
	standIns, err := filepath.Abs("testdata/bin")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", built+":"+standIns+":"+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("LAUNCHD", filepath.Join(env.WorkDir, "launchd"))
			env.Setenv(home.HomeVar, filepath.Join(env.WorkDir, "home"))
			return nil
		},
	})
}
