//go:build real

package test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

// These scripts need jq and mblaze.
func TestScriptsWithOtherTools(t *testing.T) { crewtest.Scripts(t, "testdata/real") }
