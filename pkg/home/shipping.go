package home

// Shipping is a project's keys for deploying.
type Shipping struct{}

func (Project) shippingProblem() string { return "" }
