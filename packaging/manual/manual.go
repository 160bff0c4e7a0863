// Package manual makes man pages and shell completions from what the built programs print for
// --help. They therefore cannot drift from the programs, which link no code for them.
//
// It reads the layout of urfave/cli's help, and refuses any other rather than guess.
package manual

import (
	"fmt"
	"iter"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A Command is a program, or one of its subcommands.
type Command struct {
	// Path is the words that call it: "crew-board add".
	Path    string
	Summary string
	// Synopsis is what may follow the path.
	Synopsis string
	// Description is lines of prose, and indented lines of examples.
	Description string
	Flags       []Flag
	Commands    []Command
}

// A Flag is one option.
type Flag struct {
	// Names have their dashes: "--lines", "-n".
	Names []string
	// Value is the placeholder, or "" for a switch.
	Value   string
	Repeats bool
	Usage   string
}

// Read asks a program, and each of its subcommands, for help.
func Read(program string, words ...string) (Command, error) {
	cmd := exec.Command(program, append(slices.Clone(words), "--help")...)
	cmd.Env = []string{} // inside a run, the call would be relayed to another copy of the program
	help, err := cmd.Output()
	if err != nil {
		return Command{}, fmt.Errorf("%s: %w", cmd, err)
	}
	c, subcommands, err := parse(string(help))
	if err != nil {
		return c, fmt.Errorf("%s: %w", cmd, err)
	}
	for _, name := range subcommands {
		sub, err := Read(program, append(slices.Clone(words), name)...)
		if err != nil {
			return c, err
		}
		c.Commands = append(c.Commands, sub)
	}
	return c, nil
}

// Name is the last word of the path.
func (c Command) Name() string { return c.Path[strings.LastIndex(c.Path, " ")+1:] }

// All yields c and every command below it.
func (c Command) All() iter.Seq[Command] {
	all := []Command{c}
	for _, sub := range c.Commands {
		all = slices.AppendSeq(all, sub.All())
	}
	return slices.Values(all)
}

// CalledAs returns c as it is when other words call it. Its examples use those words too.
func (c Command) CalledAs(path string) Command {
	call := regexp.MustCompile(`(?m)^( +(?:.* )?)` + regexp.QuoteMeta(c.Path) + `( |$)`)
	c.Path, c.Description = path, call.ReplaceAllString(c.Description, "${1}"+path+"${2}")
	c.Commands = slices.Clone(c.Commands)
	for i, sub := range c.Commands {
		c.Commands[i] = sub.CalledAs(path + " " + sub.Name())
	}
	return c
}

// Adopt returns c with each program named c-NAME as its command NAME, which is how crew runs them.
func (c Command) Adopt(programs []Command) Command {
	c.Commands = slices.Clone(c.Commands)
	for _, p := range programs {
		name, ok := strings.CutPrefix(p.Path, c.Path+"-")
		if ok && len(c.Commands) > 0 && !slices.ContainsFunc(c.Commands, func(own Command) bool { return own.Name() == name }) {
			c.Commands = append(c.Commands, p.CalledAs(c.Path+" "+name))
		}
	}
	return c
}

var paths = regexp.MustCompile(`\b(FILE|DIR|PATH)\b`)

// TakesFiles reports that the command's arguments name files.
func (c Command) TakesFiles() bool { return paths.MatchString(c.Synopsis) }

// TakesFiles reports that the flag's value names a file or a folder.
func (f Flag) TakesFiles() bool { return paths.MatchString(f.Value) }
