package dispatch

import "nightcrew/pkg/land"

func init() { choreSources = append(choreSources, land.Chores) }
