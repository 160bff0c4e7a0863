// Package systemd holds the templates of the user units that `crew install` writes.
package systemd

import "embed"

// Templates has one file for each kind of unit, filled in once for each job.
//
//go:embed *.tmpl
var Templates embed.FS
