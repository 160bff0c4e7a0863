// Package agents embeds the team that `crew init` installs.
package agents

import "embed"

// Roles holds a folder for each role.
//
//go:embed */SYSTEM.md */agent.toml
var Roles embed.FS

// Specialists holds, under specialists/, the roles that `crew hire` can add.
//
//go:embed specialists
var Specialists embed.FS

// Loops holds, under loops/, the examples that `loop-wrap new` starts from.
//
//go:embed loops
var Loops embed.FS
