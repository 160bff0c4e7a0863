package loop

import (
	"cmp"
	"os"

	"nightcrew/agents"
	"nightcrew/pkg/durable"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
)

// Create makes a loop from one of the shipped examples, and returns its folder.
func Create(h home.Home, name, example string) (dir string, err error) {
	if !home.ValidName(name) {
		return "", fault.Usage("%q cannot be a loop's name; use letters, digits, - and _", name)
	}
	dir = h.Path("loops", name)
	if _, err := os.Lstat(dir); err == nil {
		return "", fault.Usage("there is a loop %s already; choose another name", name)
	}
	entries, err := agents.Loops.ReadDir("loops/" + example)
	if err != nil {
		return "", fault.Usage("no example %q; there are blank, inbox and digest", example)
	}
	files := map[string]string{}
	for _, e := range entries {
		text, unread := agents.Loops.ReadFile("loops/" + example + "/" + e.Name())
		files[e.Name()], err = string(text), cmp.Or(err, unread)
	}
	return dir, cmp.Or(err, durable.WriteDir(dir, files))
}
