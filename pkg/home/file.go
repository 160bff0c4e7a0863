package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
)

const (
	// MaxText bounds a charter, a note, a task's body and a message.
	MaxText = 1 << 20
	// The bounds of a TOML file. Refusing unknown keys takes their number times that of the lines.
	maxSettings = 64 << 10
	maxKeys     = 2000
)

// Text decodes r as UTF-8, or as whatever its byte order mark says.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// ReadText reads all of r as Text with Unix line ends. It refuses more than MaxText bytes.
func ReadText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, 3*MaxText)) // UTF-16 may take twice the room
	if err == nil {
		data, _, err = transform.Bytes(decoder(), data) // Text's buffers would cost more than a small file
	}
	if len(data) > MaxText {
		return "", fault.Usage("the text is over the limit of 1 MiB; shorten it")
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// ReadFile is ReadText for a plain file. A named pipe would hang every tick.
func ReadFile(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a folder, a pipe or a device; put a plain file there", path)
	}
	text, err := ReadText(f)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// WriteFile replaces a file that the owner also edits. It follows a link, since the file may be
// kept among their dotfiles.
func WriteFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return durable.Write(path, []byte(text), 0o600)
}

// DecodeFile reads a TOML file over the defaults in v, and refuses keys that v does not have.
func DecodeFile(path string, v any) error {
	text, err := ReadFile(path)
	if err != nil {
		return fault.Config("%w", err)
	}
	return decode(path, text, v)
}

func decode(path, text string, v any) error {
	if len(text) > maxSettings {
		return fault.Config("%s is over the limit of 64 KiB; shorten it", path)
	}
	if max(strings.Count(text, "\n"), strings.Count(text, "=")) > maxKeys {
		return fault.Config("%s is over the limit of 2,000 lines or keys; shorten it", path)
	}
	if before, _, lost := strings.Cut(text, "\uFFFD"); lost { // a path or a command would be another
		return fault.Config("%s:%d: a character is not UTF-8; save the file as UTF-8", path, 1+strings.Count(before, "\n"))
	}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fault.Config("%s:%d: unknown key %.80q; check its spelling and the [table] above it (docs/configuration.md lists the keys)",
			path, line, strings.Join(first.Key(), "."))
	}
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		if strings.Contains(cause, "U+00E2") || strings.Contains(cause, "U+00C2") { // the library names only the first byte
			cause = "a curly quote, a no-break space or the like stands where TOML takes only a plain one"
		}
		if strings.HasPrefix(cause, "cannot decode") { // the library goes on to name Go types
			kind, _, _ := strings.Cut(strings.TrimPrefix(cause, "cannot decode TOML "), " into ")
			cause = fmt.Sprintf("%q cannot be of type %s", strings.Join(bad.Key(), "."), kind)
		}
		return fault.Config("%s:%d: %s; correct that line", path, line, cause)
	}
	return fault.Config("%s: %s; correct the file", path, cause)
}

// A Duration is written as in "30s", "20m" or "1h30m".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration that has a unit and is not negative.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(strings.ReplaceAll(string(text), " ", ""))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a duration such as "30s", "20m" or "1h30m"`, text)
	}
	return nil
}

// ValidName reports whether name can be that of a role or a project. Such names become
// folders and mail addresses.
func ValidName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '-' && name[0] != '_' && isWord(name, "")
}

// isWord reports that text has only ASCII letters, digits, -, _ and the characters in more.
func isWord(text, more string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		fits := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_'
		return !fits && !strings.ContainsRune(more, r)
	})
}
