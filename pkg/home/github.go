package home

// GitHub is a project's keys for landing through GitHub.
type GitHub struct{}

func (Project) githubProblem() string { return "" }
