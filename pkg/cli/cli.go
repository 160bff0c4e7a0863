// Package cli is what every program shares at its edge: flags before or after arguments,
// one error message on stderr, the published exit codes, and tables or JSON lines on stdout.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/urfave/cli/v2"

	"nightcrew/pkg/fault"
)

// Version is set by the Makefile.
var Version = "dev"

// The parts of urfave/cli that programs use.
//
//nolint:revive // they are documented there
type (
	App             = cli.App
	Command         = cli.Command
	Context         = cli.Context
	ActionFunc      = cli.ActionFunc
	Flag            = cli.Flag
	BoolFlag        = cli.BoolFlag
	DurationFlag    = cli.DurationFlag
	IntFlag         = cli.IntFlag
	Int64Flag       = cli.Int64Flag
	StringFlag      = cli.StringFlag
	StringSliceFlag = cli.StringSliceFlag
)

// Main runs app on the process's arguments and exits.
func Main(app *App) {
	prepare(app)
	keepJournal()
	args, err := arrange(app, os.Args[1:])
	if err == nil {
		err = app.Run(append([]string{app.Name}, args...))
	}
	if err != nil {
		Warn(app.Name, err)
	}
	os.Exit(fault.Code(err))
}

// Warn prints an error on stderr under the program's name.
func Warn(program string, err error) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", program, Printable(err.Error()))
}

func prepare(app *App) {
	app.Version = Version
	app.DisableSliceFlagSeparator = true // a comma may be part of a value
	app.HideHelpCommand = len(app.Commands) == 0
	app.ExitErrHandler = func(*Context, error) {}
	app.OnUsageError = usageError
	if app.Action == nil {
		app.Action = UnknownCommand
	}
	app.Flags = withDryRun(app.Flags)
	for _, c := range app.Commands {
		c.Flags, c.Action = withDryRun(c.Flags), withholdEdits(c.Action)
		c.OnUsageError = usageError
		c.HideHelpCommand = true // "help" may be a title
	}
}

func usageError(c *Context, err error, _ bool) error {
	return fault.Usage("%v; see `%s --help`", err, c.Command.HelpName)
}

// UnknownCommand is the action of a program that was given none of its commands.
func UnknownCommand(c *Context) error {
	if c.NArg() == 0 {
		c.App.Writer = os.Stderr
		_ = cli.ShowAppHelp(c) // the usage error below is what matters
		return fault.Usage("name a command")
	}
	return fault.Usage("no command %q; see `%s --help`", c.Args().First(), c.App.Name)
}

// arrange moves flags ahead of arguments, which is the only order that urfave/cli reads.
// Words after a command that the program does not have are left alone, for `crew NAME`.
func arrange(app *App, words []string) (arranged []string, err error) {
	known := app.Flags
	if len(app.Commands) > 0 {
		i := slices.IndexFunc(words, func(w string) bool { return !isFlag(w) })
		if i < 0 || app.Command(words[i]) == nil {
			return words, nil
		}
		known, arranged = app.Command(words[i]).Flags, []string{words[i]}
		words = slices.Concat(words[:i], words[i+1:])
	}
	var args []string
	for i := 0; i < len(words); i++ {
		switch w := words[i]; {
		case w == "--":
			args, i = append(args, words[i+1:]...), len(words)
		case !isFlag(w):
			args = append(args, w)
		case !takesValue(known, strings.TrimLeft(w, "-")):
			arranged = append(arranged, w)
		case i+1 == len(words):
			return nil, fault.Usage("%s needs a value", w)
		default:
			arranged, i = append(arranged, w, words[i+1]), i+1
		}
	}
	return slices.Concat(arranged, []string{"--"}, args), nil
}

// isFlag is false for "-" and for text such as "- fix the list".
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(word) > 1 && word[0] == '-' && !strings.ContainsAny(name, " \n")
}

func takesValue(flags []Flag, name string) bool {
	return slices.ContainsFunc(flags, func(f Flag) bool {
		_, isBool := f.(*BoolFlag)
		return !isBool && slices.Contains(f.Names(), name)
	})
}

// Args returns the arguments, after checking that there are between least and most of them.
func Args(c *Context, least, most int) ([]string, error) {
	if n := c.NArg(); n < least || n > most {
		hint := ""
		if n > most && most > 0 {
			hint = "; put quotes around text with spaces"
		}
		usage := strings.TrimSpace(c.Command.HelpName + " " + c.Command.ArgsUsage)
		return nil, fault.Usage("got %d arguments, but the form is `%s`%s", n, usage, hint)
	}
	return c.Args().Slice(), nil
}

// ID reads the id of a task or a run, with or without a leading #.
func ID(word string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(word), "#"), 10, 64)
	if err != nil || id < 1 {
		return 0, fault.Usage("%q is not an id; ids are whole numbers from 1", word)
	}
	return id, nil
}

// IDs reads several ids, each word being one or a list with commas.
func IDs(words []string) (ids []int64, err error) {
	for word := range strings.FieldsFuncSeq(strings.Join(words, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		id, err := ID(word)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	if len(words) > len(ids) { // as from an unset variable, which must not pass for "none"
		return nil, fault.Usage("an id is empty; ids are whole numbers from 1")
	}
	return ids, nil
}

// Interruptible returns a context that ends on INT, TERM or, unless under nohup, HUP.
func Interruptible() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}
