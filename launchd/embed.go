// Package launchd holds the template of the launch agents that `crew install` writes on macOS.
package launchd

import "embed"

// Templates has the one property list, filled in once for each job.
//
//go:embed *.tmpl
var Templates embed.FS
