package task

// Loop is the kind of the task that does what a loop's precheck has found. It needs no verdict.
const Loop Kind = "loop"

// The further outcomes of a loop's precheck.
const (
	OutIdle    Outcome = "idle"    // there was nothing to do
	OutUntried Outcome = "untried" // a dry run could not exercise it
)

// Talks reports that a clean final text ends a task of this kind.
func (k Kind) Talks() bool { return k == Mail || k == Loop }
