// Package test drives the whole toolkit through its programs, as users do.
package test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	crewtest.Scripts(t, "testdata/script")
}
