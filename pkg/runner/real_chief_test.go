//go:build real

package runner_test

import (
	"testing"

	"nightcrew/pkg/home"
	"nightcrew/pkg/standin"
)

func TestRealChiefRunsOnlyTheCrewsCommands(t *testing.T) {
	const brief = "one\n# two\nls `three` $four"
	allowed := []string{
		"crew-board add T --body \"$(cat <<'EOF'\n" + brief + "\nEOF\n)\"",
		"crew-board add T --body - <<'EOF'\n" + brief + "\nEOF",
	}
	denied := []string{"ls", "cat README", "cat <README", "cut -c1- README", "LANG=C ps", "crew-board list; ps", `crew-board add "$(cat README)"`}
	var replies []standin.Reply
	for _, command := range append(allowed, denied...) {
		replies = append(replies, standin.Bash(command))
	}
	r := newRig(t, steps(replies...))
	r.Role.Name, r.Role.Tools = home.Chief, []string{"Bash(crew-board *)"}
	r.program("crew-board", `if test "$4" = -; then cat; else echo "$4"; fi`)
	r.succeed()
	for i, got := range r.api.Requests()[1:] {
		if i < len(allowed) {
			has(t, got.Result, brief)
		} else {
			has(t, got.Result, "has been denied")
		}
	}
}
