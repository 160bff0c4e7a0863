package manual

import (
	"fmt"
	"regexp"
	"strings"
)

// indent starts each line of a section.
const indent = "   "

var (
	heading = regexp.MustCompile(`^[A-Z][A-Z ]*:$`)
	option  = regexp.MustCompile(`^(-.*?)( \[ .* \])?(?:  +(.*))?$`)
)

// parse reads one help text, and names the subcommands that it lists.
func parse(help string) (c Command, subcommands []string, err error) {
	var section string
	var description []string
	for line := range strings.SplitSeq(help, "\n") {
		text, indented := strings.CutPrefix(line, indent)
		switch {
		case heading.MatchString(line):
			section = strings.TrimPrefix(strings.TrimSuffix(line, ":"), "GLOBAL ")
		case section == "DESCRIPTION" || !indented: // prose may also follow the options
			description = append(description, text)
		case section == "NAME":
			c.Path, c.Summary, _ = strings.Cut(text, " - ")
		case section == "USAGE":
			c.Synopsis = strings.NewReplacer("global options", "options", "command options", "options").
				Replace(strings.TrimSpace(strings.TrimPrefix(text, c.Path)))
		case section == "COMMANDS":
			name, _, _ := strings.Cut(text, " ")
			if name = strings.TrimSuffix(name, ","); name != "help" {
				subcommands = append(subcommands, name)
			}
		case section == "OPTIONS" && option.MatchString(text):
			c.Flags = append(c.Flags, parseFlag(text))
		case section != "VERSION":
			return c, nil, fmt.Errorf("cannot read %q in the section %q", text, section)
		}
	}
	c.Description = strings.Trim(strings.Join(description, "\n"), "\n")
	if c.Summary == "" {
		return c, nil, fmt.Errorf("no NAME section says what it does:\n%s", help)
	}
	return c, subcommands, nil
}

// parseFlag reads a line such as "--type T, -t T [ --type T, -t T ]  only this T".
func parseFlag(line string) Flag {
	parts := option.FindStringSubmatch(line)
	f := Flag{Repeats: parts[2] != "", Usage: strings.TrimSuffix(parts[3], " (default: false)")}
	for form := range strings.SplitSeq(parts[1], ", ") {
		name, value, _ := strings.Cut(form, " ")
		f.Names, f.Value = append(f.Names, name), value
	}
	return f
}
