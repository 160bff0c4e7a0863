package manual

import (
	"reflect"
	"strings"
	"testing"
)

const help = `NAME:
   dispatch - fill slots - and exit

USAGE:
   dispatch [global options] command [FILE]

VERSION:
   dev

DESCRIPTION:
   .profile is not read by dispatch

   Example:
      dispatch --wait 'a\b' |
        dispatch

COMMANDS:
   tick     once
   help, h  Shows a list of commands

GLOBAL OPTIONS:
   --type T, -t T [ --type T, -t T ]  only this T  or that
   --wait                             stay (default: false)
`

func TestParse(t *testing.T) {
	c, subcommands, err := parse(help)
	want := Command{
		Path: "dispatch", Summary: "fill slots - and exit", Synopsis: "[options] command [FILE]",
		Description: ".profile is not read by dispatch\n\nExample:\n   dispatch --wait 'a\\b' |\n     dispatch",
		Flags: []Flag{
			{Names: []string{"--type", "-t"}, Value: "T", Repeats: true, Usage: "only this T  or that"},
			{Names: []string{"--wait"}, Usage: "stay"},
		},
	}
	if err != nil || !reflect.DeepEqual(c, want) || !reflect.DeepEqual(subcommands, []string{"tick"}) {
		t.Errorf("got %#v, %q, %v", c, subcommands, err)
	}
}

func TestUnknownLayoutIsRefused(t *testing.T) {
	for _, text := range []string{"usage: x [-a]\n", help + "   a second line about --wait\n", help + "\nAUTHOR:\n   nobody\n"} {
		if _, _, err := parse(text); err == nil {
			t.Errorf("accepted:\n%s", text)
		}
	}
}

func TestRenamedPageCanBeTypedFrom(t *testing.T) {
	c, _, _ := parse(help)
	page, err := c.CalledAs("crew-dispatch").Page("1.0", []string{"crew"})
	want := `\&.profile is not read by dispatch
.PP
Example:
.RS 4
.EX
crew\-dispatch \-\-wait \(aqa\eb\(aq |
  crew\-dispatch
.EE
.RE
`
	if err != nil || !strings.Contains(string(page), want) {
		t.Errorf("got %v:\n%s", err, page)
	}
}
