// Package charter keeps the versions of each role's SYSTEM.md, measures them, and reverts a new
// one that does clearly worse.
//
// SYSTEM.md is the truth, and the owner may edit it at any time. A version is the hash of its
// text. Code writes the file only inside a board transaction, only over the version that it
// expects, and only once that text is kept in charters/ROLE/. The write comes before the commit,
// so each change can be repeated after a crash between the two.
package charter

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/world"
)

// Oracle is the one role that proposes changes.
const Oracle = "oracle"

// File is the name of a charter in its role's folder.
const File = "SYSTEM.md"

const folder = "charters"

// A Version is one text that a role has had.
type Version struct {
	Version string `json:"version"`
	// Seen is when it was last known to be in force. It is the time of its file.
	Seen time.Time `json:"seen"`
}

func versionFile(h home.Home, role, version string) string {
	return h.Path(folder, role, version+".md")
}

// keep saves the text that a role has now, and returns its version.
func keep(h home.Home, role string) (string, error) {
	text, version, err := h.Charter(role)
	if err != nil {
		return "", err
	}
	path, now := versionFile(h, role, version), world.Now()
	if err := os.Chtimes(path, now, now); !errors.Is(err, fs.ErrNotExist) {
		return version, err
	}
	return version, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), durable.Write(path, []byte(text), 0o600), os.Chtimes(path, now, now))
}

// versionsOf lists a role's versions: the one in force, and then the others, latest first.
func versionsOf(h home.Home, role string) ([]Version, error) {
	if _, err := h.Role(role); err != nil {
		return nil, err
	}
	_, current, err := h.Charter(role)
	if err != nil {
		return nil, err
	}
	var earlier []Version
	entries, _ := os.ReadDir(h.Path(folder, role)) // no folder, no earlier version
	for _, e := range entries {
		version, kept := strings.CutSuffix(e.Name(), ".md")
		if info, err := e.Info(); err == nil && kept && version != current {
			earlier = append(earlier, Version{version, info.ModTime().UTC()})
		}
	}
	slices.SortFunc(earlier, func(a, b Version) int { return b.Seen.Compare(a.Seen) })
	return append([]Version{{current, world.Now().UTC()}}, earlier...), nil
}

// Text returns the text of a version, which may be typed as its first few characters. "" is the one in force.
func Text(h home.Home, role, typed string) (text, version string, err error) {
	versions, err := versionsOf(h, role)
	if err != nil {
		return "", "", err
	}
	named := slices.DeleteFunc(slices.Clone(versions), func(v Version) bool { return !strings.HasPrefix(v.Version, typed) })
	switch {
	case typed != "" && len(named) != 1:
		return "", "", fault.Usage("%q names %d versions of %s's charter; `crew charter list %[3]s` shows them", typed, len(named), role)
	case named[0] == versions[0]:
		return h.Charter(role)
	}
	raw, err := os.ReadFile(versionFile(h, role, named[0].Version))
	return string(raw), named[0].Version, err
}

// Previous is the version that the one in force replaced.
func Previous(h home.Home, role string) (string, error) {
	versions, err := versionsOf(h, role)
	if err != nil {
		return "", err
	}
	if len(versions) < 2 {
		return "", fault.Usage("%s has had no other charter", role)
	}
	return versions[1].Version, nil
}

// unified is the unified diff between two texts, or "" if they are the same.
func unified(role, old, next string) string {
	name := "agents/" + role + "/" + File
	_, patch, _ := strings.Cut(string(diff.Diff("a/"+name, []byte(old), "b/"+name, []byte(next))), "\n")
	return patch
}

// install makes text the role's charter, whole or not at all, and keeps the one that it replaces.
func install(h home.Home, role, text string) (version string, err error) {
	if _, err := keep(h, role); err != nil {
		return "", err
	}
	if err := home.WriteFile(h.Path("agents", role, File), text); err != nil {
		return "", err
	}
	return keep(h, role)
}
