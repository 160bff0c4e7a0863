package dispatch

import "nightcrew/pkg/deploy"

func init() { choreSources = append(choreSources, deploy.Chores) }
