package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// JSONFlag asks for JSON lines in place of text.
func JSONFlag() Flag { return &BoolFlag{Name: "json", Usage: "print JSON, one object a line"} }

// ListFlags choose the form of a listing, which is otherwise a table on a terminal and JSON lines in a pipe.
func ListFlags(more ...Flag) []Flag {
	return append(more, JSONFlag(), &BoolFlag{Name: "table", Usage: "print a table, also into a pipe"})
}

// WantsJSON tells which form a command with ListFlags prints.
func WantsJSON(c *Context) bool {
	return c.Bool("json") || !c.Bool("table") && !IsTerminal(os.Stdout)
}

// IsTerminal reports whether a person is at the other end of f.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// List prints items in the form that ListFlags chose.
func List[T any](c *Context, items iter.Seq2[T, error], header string, row func(T) []any) error {
	if WantsJSON(c) {
		return JSONLines(items)
	}
	return Table(items, header, row)
}

// Each makes a listing of items that are already at hand.
func Each[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// JSONLines prints each item as one line of JSON.
func JSONLines[T any](items iter.Seq2[T, error]) error {
	out := bufio.NewWriter(os.Stdout)
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	for item, err := range items {
		if err == nil {
			err = enc.Encode(item)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// Table prints aligned columns under header, whose words are the column names. No items, no output.
func Table[T any](items iter.Seq2[T, error], header string, row func(T) []any) error {
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for item, err := range items {
		if err != nil {
			return err
		}
		if header != "" {
			fmt.Fprintln(table, strings.ReplaceAll(header, " ", "\t"))
			header = ""
		}
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, Line(fmt.Sprint(cell), 200))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// Printable replaces the control characters by which text could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line folds text into one printable line of at most width characters.
func Line(text string, width int) string {
	runes := []rune(Printable(strings.Join(strings.Fields(text), " ")))
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}
