//go:build real

package desk_test

import (
	"testing"

	"nightcrew/pkg/crewtest"
)

func TestTheLargeLimits(t *testing.T) { crewtest.Scripts(t, "testdata/real") }
