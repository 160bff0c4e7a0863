package main

import (
	"testing"
	"time"
)

func TestDebVersion(t *testing.T) {
	for described, want := range map[string]string{
		"v1.2.0":                   "1.2.0",
		"v1.2.0-rc1":               "1.2.0~rc1",
		"v1.2.0-14-g8093963-dirty": "1.2.0+14.g8093963+dirty",
		"8093963":                  "0~20270131070000.8093963",
		"dev":                      "0~20270131070000.dev",
	} {
		if got := debVersion(described, time.Date(2027, 1, 31, 7, 0, 0, 0, time.UTC)); got != want {
			t.Errorf("%s became %s, not %s", described, got, want)
		}
	}
}
