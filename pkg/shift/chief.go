package shift

import "nightcrew/pkg/desk"

// ChiefWaits returns why the chief will not answer the owner's mail soon, if it will not.
func ChiefWaits(d *desk.Desk) error { return chiefWaits(d) }
