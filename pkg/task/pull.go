package task

// A Pull is the pull request that a task lands by.
type Pull struct{}
