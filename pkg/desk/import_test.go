package desk_test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestImport(t *testing.T) { crewtest.Scripts(t, "testdata/import") }

func TestLimits(t *testing.T) { crewtest.Scripts(t, "testdata/limits") }
