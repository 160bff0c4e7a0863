package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nightcrew/pkg/fault"
)

// MaxText bounds a file of settings, a charter, a task's body and a message.
const MaxText = 1 << 20

// Text decodes r as UTF-8, or as whatever its byte order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// ReadText reads all of r as Text with Unix line ends. It refuses more than MaxText bytes.
func ReadText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(Text(r), MaxText+1))
	if len(data) > MaxText {
		return "", fault.Usage("the text is over the limit of 1 MiB; shorten it")
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// ReadFile is ReadText for a file.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := ReadText(f)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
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
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fault.Config("%s:%d: unknown key %q; check its spelling and the [table] above it (docs/configuration.md lists the keys)",
			path, line, strings.Join(first.Key(), "."))
	}
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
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
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= 64 && strings.Contains(letters, name[:1]) &&
		strings.Trim(name, letters+"-_") == ""
}
