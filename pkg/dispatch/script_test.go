package dispatch_test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestScripts(t *testing.T) { crewtest.Scripts(t, "testdata") }
