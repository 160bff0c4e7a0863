//go:build real

package charter_test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestRealScripts(t *testing.T) { crewtest.Scripts(t, "testdata/real") }
