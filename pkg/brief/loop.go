package brief

// LoopWork is the body of a loop's task: the owner's prompt, then the precheck's input as data.
// The caller has bounded both. stale, if not empty, says why the loop's checkout is out of date.
func LoopWork(prompt, input, stale string) string {
	var t text
	t.say("%s", prompt)
	t.heading("Input, gathered by the loop's precheck")
	t.quote(input, len(input))
	if stale != "" {
		t.say("\nThe input may be out of date:")
		t.quote(stale, maxQuote)
	}
	return t.String()
}
