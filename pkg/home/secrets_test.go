package home

import "testing"

func TestAssignment(t *testing.T) {
	for line, want := range map[string]string{
		`A=pa#ss$HOME\n`:         `pa#ss$HOME\n`,
		`export A = é # comment`: "é",
		`A="two # words" # why`:  "two # words",
		`A='say "x"'`:            `say "x"`,
		`A=    # not set yet`:    "",
		`A=a=b==`:                "a=b==",
	} {
		if name, value, ok := assignment(line); name != "A" || value != want || !ok {
			t.Errorf("%s: got %q = %q, %v", line, name, value, ok)
		}
	}
	for _, line := range []string{`A="open`, `A="a"b"`, `just-a-token`, `=x`, `A B=x`, `A=“x”`, "A=caf\uFFFD"} {
		if _, _, ok := assignment(line); ok {
			t.Errorf("%s was accepted", line)
		}
	}
}
